import { SECOND } from '@sojourn/core/time/time';
import { fitsDailyCap } from '@sojourn/delivery/daily-cap';
import { connectionOf, withoutSecrets } from '@sojourn/delivery/destinations/connection';
import { doubtShownPlace } from '@sojourn/delivery/destinations/shown-places';
import { type Delivery, deliveries } from '@sojourn/delivery/tables';
import { OwnFault, SendFailure } from '@sojourn/destinations/failure';
import type { Platform } from '@sojourn/platform/platform';
import { UnavailableError } from '@sojourn/runtime/errors';
import { counter, secondsHistogram } from '@sojourn/runtime/metrics';
import type { Row } from '@sojourn/store/table';
import { afterChange } from './aftermath.ts';
import { callOf } from './call.ts';
import { needsRefresh, noteFailure, refreshToken } from './destination-health.ts';
import { isGuarded, type Step } from './judge.ts';
import { Lease } from './lease.ts';
import { begun, finished, type Result } from './outcome.ts';
import type { Situation } from './situation.ts';
import { runStep } from './steps.ts';
import { ended, postponed } from './transitions.ts';

const attempted = counter('delivery_attempts_total', 'Attempts at destinations.', ['kind', 'step', 'outcome']);
const delays = secondsHistogram('delivery_delay_seconds', 'From planning a delivery to its being sent.', ['kind']);

/** Stores a change that needs no attempt, unless the row has changed since it was read. */
export async function settle(
  platform: Platform,
  row: Row<Delivery>,
  situation: Situation,
  value: Delivery | null,
): Promise<void> {
  const { owner, id, version: expect } = row;
  const written = await platform.store.write(deliveries, { owner, id, expect, value });
  if (value && written !== undefined) await afterChange(platform, situation, value);
}

function asFailure(platform: Platform, { user }: Situation, { destination }: Step, error: unknown): SendFailure {
  if (error instanceof SendFailure) {
    return Object.assign(error, { message: withoutSecrets(platform, user.id, destination, error.message) });
  }
  // A step reads the store only before it posts.
  if (error instanceof UnavailableError) return new OwnFault('not-sent', 'Sojourn could not reach its database.');
  platform.log.error({ err: error }, 'An attempt at a delivery broke');
  return new SendFailure('unknown', 'Something went wrong in Sojourn.');
}

/** Makes one attempt under a lease, and records how it ended. */
export async function attempt(platform: Platform, row: Row<Delivery>, situation: Situation, next: Step): Promise<void> {
  const { store } = platform;
  const { delivery, user, kind } = situation;
  const { step } = next;
  if (step === 'send' && isGuarded(situation)) {
    const { id: counter, dailyCap: cap } = next.destination;
    if (!(await fitsDailyCap(store, user.id, { counter, key: delivery.id, cap }))) {
      const reason = `This destination has had its ${cap} check-ins for the day.`;
      return settle(platform, row, situation, ended(delivery, 'skipped', reason));
    }
  }
  const ready = needsRefresh(next.destination, Date.now())
    ? await refreshToken(platform, user.id, next.destination).catch((error) =>
        asFailure(platform, situation, next, error),
      )
    : next.destination;
  if (!ready) return settle(platform, row, situation, postponed(delivery, 'Its token is being renewed.', Date.now()));
  const destination = ready instanceof SendFailure ? next.destination : ready;
  const call = callOf(platform, situation, destination, connectionOf(platform, user.id, destination));

  const setsPlace = kind.currentPlace && !(delivery.post.event === 'test' && situation.seenByOthers);
  // The attempt may set the current place and then crash, or be overtaken by an older one.
  if (setsPlace) await doubtShownPlace(store, user.id, destination.id, Date.now() + call.timeoutMs);

  const startedAt = Date.now();
  const sentTo = step === 'send' ? situation.account : delivery.sentTo;
  const lease = await Lease.take(store, row, begun({ ...delivery, sentTo }, step, startedAt));
  if (!lease) return;
  const result: Result =
    ready instanceof SendFailure
      ? ready
      : await runStep(step, situation, call, lease).catch((error) =>
          asFailure(platform, situation, { step, destination }, error),
        );
  const endedAt = Date.now();
  const hasPosted = step !== 'undo' && result.outcome === 'done';
  attempted.inc({ kind: destination.kind, step, outcome: result.outcome });
  if (hasPosted) delays.observe({ kind: destination.kind }, (endedAt - delivery.post.createdAt) / SECOND);

  if (result instanceof SendFailure) {
    await noteFailure(platform, user.id, destination, result).catch((err) =>
      platform.log.warn({ err }, "A destination's fault could not be stored"),
    );
  }
  const after = await lease.end((found) => finished(found, { kind, step, startedAt, result }, endedAt), hasPosted);
  if (after) await afterChange(platform, situation, after);
  if (setsPlace) await doubtShownPlace(store, user.id, destination.id, Date.now());
}
