import { DAY, MINUTE } from '@sojourn/core/time/time';
import { releaseWaiting } from '@sojourn/delivery/actions';
import { tellChannels } from '@sojourn/delivery/channels';
import { type NoticeDraft, notifyUser } from '@sojourn/delivery/notices';
import { type Delivery, destinations } from '@sojourn/delivery/tables';
import { closeTakeDown, reportStuckTakeDown } from '@sojourn/delivery/take-downs';
import { oneLine } from '@sojourn/destinations/template';
import type { Platform } from '@sojourn/platform/platform';
import { counter } from '@sojourn/runtime/metrics';
import type { Situation } from './situation.ts';

const settled = counter('deliveries_total', 'Deliveries that came to a state.', ['kind', 'state']);

/** Time for a few quick retries. */
const UNDO_STUCK_AFTER_MS = MINUTE;

function isStuck({ dueAt, undoAskedAt = 0 }: Delivery): boolean {
  return dueAt === null || dueAt > undoAskedAt + UNDO_STUCK_AFTER_MS;
}

function faultOf({ state, destination: { name } }: Delivery): Omit<NoticeDraft, 'key'> | undefined {
  if (state === 'failed') return { kind: 'delivery-failed', text: `A check-in could not be sent to "${name}".` };
  if (state !== 'unknown') return undefined;
  return { kind: 'delivery-unknown', text: `Sojourn cannot tell whether a check-in reached "${name}".` };
}

async function tellUser(platform: Platform, { user }: Situation, after: Delivery): Promise<void> {
  const { id, state, destination, receipt, post } = after;
  // A notice that fails must not cause another.
  if (!post.checkIn) return;
  const place = oneLine(post.checkIn.place.name);
  const fault = faultOf(after);
  if (fault) {
    // A dead destination is worth one notice a day, not one for each check-in.
    const key = `${fault.kind} ${destination.id} ${Math.floor(Date.now() / DAY)}`;
    await notifyUser(platform, user.id, { ...fault, key, destinationId: destination.id });
  } else if (state === 'asking') {
    await tellChannels(platform, user, {
      event: 'question',
      variant: id,
      text: `Are you at ${place}? Say yes to tell "${destination.name}".`,
      about: { checkIn: post.checkIn, placeless: `Sojourn is unsure of a check-in. Tell "${destination.name}"?` },
      asksAbout: id,
    });
  } else if (state === 'offered') {
    const text = `Share that you are at ${place} on "${destination.name}".`;
    await tellChannels(platform, user, {
      event: 'notice',
      variant: id,
      text,
      link: receipt?.url,
      about: { checkIn: post.checkIn },
    });
  }
}

/** What follows once a delivery has been changed and stored. */
export async function afterChange(platform: Platform, situation: Situation, after: Delivery): Promise<void> {
  const { store } = platform;
  const { user, delivery: before } = situation;
  if (after.state === 'undoing') {
    // An attempt to send that has just ended says nothing of the take-down that waited for it.
    if (before.state === 'undoing' && isStuck(after)) await reportStuckTakeDown(platform, user.id, after);
    return;
  }
  if (after.state === before.state) return;
  settled.inc({ kind: after.destination.kind, state: after.state });
  await tellUser(platform, situation, after);
  if (before.state === 'undoing') await closeTakeDown(platform, user.id, after);
  if (after.state !== 'reconnect') return;
  // The user may have reconnected while this was being written, too early for it to be released with the others.
  const destination = await store.get(destinations, user.id, after.destination.id);
  const wasMended = destination?.status === 'ready';
  if (wasMended || !destination) await releaseWaiting(platform, user.id, after.destination.id);
}
