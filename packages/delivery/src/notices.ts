import { getUser, type User } from '@sojourn/accounts';
import { DAY } from '@sojourn/core/time';
import type { CheckIn } from '@sojourn/destinations/port';
import { oneLine } from '@sojourn/destinations/template';
import { groups, membersOf } from '@sojourn/groups';
import { inTransaction, type Platform } from '@sojourn/platform';
import { rethrowOutage } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import { derivedId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store';
import { audienceOf, whyUnnamed } from './destinations/audience.ts';
import { type EnqueueContext, enqueue, newDelivery } from './enqueue.ts';
import { deliveryKey } from './keys.ts';
import { dashboardUrl } from './links.ts';
import { type Destination, destinations, type Notice, notices } from './tables.ts';

/** Who sees a destination depends on its sealed settings, so planning for one takes the vault too. */
export type PlanningContext = EnqueueContext & Pick<Platform, 'vault' | 'config'>;

export interface NoticeDraft
  extends Pick<Notice, 'kind' | 'text' | 'destinationId' | 'deviceId' | 'groupId' | 'memberId'> {
  /** The user is told once for each key. */
  key: string;
}

interface ChannelMessage {
  event: 'question' | 'notice';
  /** Each channel is told once for each of these, within a check-in. */
  variant: string;
  text: string;
  link?: string;
  /** Set where `text` or `link` gives a place away. A channel that may not hear of it gets `placeless`, or nothing. */
  about?: { checkIn: Pick<CheckIn, 'place'> & Partial<CheckIn>; placeless?: string };
  asksAbout?: string;
  /** Set where `text` names other people. A channel that others can see gets this in its place. */
  nameless?: string;
}

export function noticeId(key: string): string {
  return derivedId(key);
}

/** Shows the user a fault in the API and the dashboard. Gives the notice's id, unless its key was used before. */
export async function addNotice(
  { store, clock }: Pick<Platform, 'store' | 'clock'>,
  userId: string,
  { key, ...draft }: NoticeDraft,
): Promise<string | undefined> {
  const id = noticeId(key);
  return (await store.insert(notices, userId, id, { ...draft, id, createdAt: clock.now() })) ? id : undefined;
}

/** The row stays, so that the same fault is not reported again. Undefined where there is no such notice. */
export function dismissNotice(store: Store, userId: string, id: string): Promise<Notice | undefined> {
  return store.update(notices, userId, id, (found) => found && { ...found, dismissed: true as const });
}

/** Those who manage a group's destinations. A user has none. */
async function groupOwnerIds(store: Store, ownerId: string): Promise<string[]> {
  return (await membersOf(store, ownerId)).filter(({ role }) => role === 'owner').map(({ id }) => id);
}

/** Call once a destination is reconnected or gone. The rows go too, so that the next such fault is shown again. */
export async function clearReconnectNotices(store: Store, ownerId: string, destinationId: string): Promise<void> {
  const told = [ownerId, ...(await groupOwnerIds(store, ownerId))];
  await allFinished(told.map((id) => store.removeWhere(notices, id, { kind: 'reconnect', destinationId })));
}

/**
 * Adds a notice, and sends it on the channels that the user picked. For a group, each of its owners gets it. Safe to
 * repeat. Name no place in it.
 */
export function notifyUser(context: PlanningContext, ownerId: string, draft: NoticeDraft): Promise<void> {
  return inTransaction(context, async (transaction) => {
    const { store } = transaction;
    const user = await getUser(store, ownerId);
    if (user) {
      const id = await addNotice(transaction, ownerId, draft);
      const nameless = draft.groupId && 'A destination of one of your groups needs attention. Open Sojourn to see why.';
      if (id) await tellChannels(transaction, user, { event: 'notice', variant: id, text: draft.text, nameless });
      return;
    }
    const group = await store.get(groups, ownerId, ownerId);
    if (!group) return;
    const text = `In "${oneLine(group.name)}": ${draft.text}`;
    const forOwner = { ...draft, key: `${group.id} ${draft.key}`, text, groupId: group.id };
    await allFinished((await groupOwnerIds(store, group.id)).map((id) => notifyUser(transaction, id, forOwner)));
  });
}

/** For an error in Sojourn's own work on a destination, such as a damaged row. The user is told once a day. */
export function reportInternalError(
  context: PlanningContext,
  userId: string,
  { id, name }: { id: string; name?: string },
): Promise<void> {
  const where = name === undefined ? 'a destination' : `"${name}"`;
  return notifyUser(context, userId, {
    kind: 'delivery-failed',
    key: `internal-error ${id} ${Math.floor(context.clock.now() / DAY)}`,
    text: `Something went wrong in Sojourn while sending to ${where}. The operator can find it in the log.`,
    destinationId: id,
  });
}

/** One damaged row fails a read of them all. Each is then read alone, and the damaged ones are reported and left out. */
async function readableDestinations(context: PlanningContext, userId: string): Promise<Destination[]> {
  const { store, log } = context;
  const all = await store.all(destinations, userId).catch(rethrowOutage);
  if (all) return all;
  const readable: Destination[] = [];
  // A count by id gives the ids, and decodes no row.
  for (const { group } of await store.totals(destinations, userId, { groupBy: 'id' })) {
    const id = String(group);
    try {
      const destination = await store.get(destinations, userId, id);
      if (destination) readable.push(destination);
    } catch (err) {
      rethrowOutage(err);
      log.error({ err, userId, destination: id }, 'A destination cannot be read');
      await reportInternalError(context, userId, { id });
    }
  }
  return readable;
}

/**
 * Runs `plan` for each destination that is in use for `purpose`. One that needs reconnecting counts, as deliveries wait
 * for it. An error in one is reported and passed over, so that it fails neither the others nor the transaction.
 */
export async function forEachDestination(
  context: PlanningContext,
  userId: string,
  purpose: 'sendsCheckins' | 'sendsNotices' | 'news',
  plan: (destination: Destination) => Promise<void>,
): Promise<void> {
  const all = await readableDestinations(context, userId);
  const inUse = all.filter(
    (one) => (purpose === 'news' || one[purpose]) && one.enabled && ['ready', 'reconnect'].includes(one.status),
  );
  await allFinished(
    inUse.map((destination) =>
      plan(destination).catch((err) => {
        rethrowOutage(err);
        context.log.error({ err, userId, destination: destination.id }, 'A delivery could not be planned');
        return reportInternalError(context, userId, destination);
      }),
    ),
  );
}

/** Sends a question or notice to every destination that the user picked for them. Safe to repeat. */
export function tellChannels(context: PlanningContext, user: User, message: ChannelMessage): Promise<void> {
  const { event, variant, about, asksAbout } = message;
  return forEachDestination(context, user.id, 'sendsNotices', async (channel) => {
    const { seenByOthers } = audienceOf(context, user, channel);
    if (about?.checkIn.trial && seenByOthers) return;
    const place = about?.checkIn.place;
    const isVenue = place?.kind === 'venue';
    const withheld = place && whyUnnamed(channel, seenByOthers, place);
    const wording = seenByOthers && message.nameless ? { text: message.nameless, link: undefined } : message;
    const { text, link } = withheld
      ? { text: about?.placeless, link: isVenue ? dashboardUrl(context) : undefined }
      : wording;
    if (!text) return;
    const key = deliveryKey(user.id, about?.checkIn.id ?? '', event, channel.id, variant);
    const delivery = newDelivery(key, channel, { event, createdAt: context.clock.now(), text, link });
    const named = isVenue ? { namedVenue: place } : { namedPlaceId: place?.id };
    const naming = withheld ? { unanswerable: isVenue } : named;
    await enqueue(context, user.id, { ...delivery, ...naming, visitId: about?.checkIn.id ?? null, asksAbout });
  });
}
