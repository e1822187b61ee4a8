import { SECOND } from '@sojourn/core/time';
import { type Delivery, deliveries, fitsDailyCap, invalidateShownPlace, withoutSecrets } from '@sojourn/delivery';
import { LocalFailure, SendFailure } from '@sojourn/destinations/failure';
import type { Platform } from '@sojourn/platform';
import { throughOutages } from '@sojourn/queue';
import { UnavailableError } from '@sojourn/runtime/errors';
import { counter, secondsHistogram } from '@sojourn/runtime/metrics';
import type { Row } from '@sojourn/store';
import { attemptContextOf } from './attempt-context.ts';
import type { DeliveryContext } from './delivery-context.ts';
import { needsRefresh, recordFailure, recordReach, refreshToken } from './destination-health.ts';
import { inTransactionFrom } from './from-row.ts';
import { needsSafeguards, type Step } from './judge.ts';
import { Lease, withNewLease } from './lease.ts';
import { type Result, withAttemptEnded, withAttemptStarted } from './outcome.ts';
import { saveDelivery } from './save-delivery.ts';
import { runStep } from './steps.ts';
import { ended, postponed } from './transitions.ts';

/** A result that is lost has to be shown as unknown, so it is worth waiting out an outage of about ten seconds. */
const OUTAGE_TRIES = 10;

const attempted = counter('delivery_attempts_total', 'Attempts at destinations.', ['kind', 'step', 'outcome']);
const delays = secondsHistogram('delivery_delay_seconds', 'From planning a delivery to its being sent.', ['kind']);

/** An attempt that is due, with the row and the context that it was judged on. */
export interface DueAttempt extends Step {
  row: Row<Delivery>;
  context: DeliveryContext;
}

function asFailure(
  platform: Pick<Platform, 'vault' | 'log'>,
  { context, destination }: DueAttempt,
  error: unknown,
): SendFailure {
  if (error instanceof SendFailure) {
    return Object.assign(error, { message: withoutSecrets(platform, context.owner.id, destination, error.message) });
  }
  // A step reads the store only before it posts.
  if (error instanceof UnavailableError) return new LocalFailure('not-sent', 'Sojourn could not reach its database.');
  platform.log.error({ err: error }, 'An attempt at a delivery broke');
  return new SendFailure('unknown', 'Something went wrong in Sojourn.');
}

/** An attempt that sets the current place may crash, or be overtaken by an older one, so the place is checked again. */
function maySetPlace({ delivery, seenByOthers }: DeliveryContext): boolean {
  return !(delivery.post.event === 'test' && seenByOthers);
}

/** Records the attempt and takes its lease. Undefined where the delivery has changed, or is over its daily cap. */
function commitStart(platform: Platform, due: DueAttempt, timeoutMs: number): Promise<Row<Delivery> | undefined> {
  const { row, context, step, destination } = due;
  const { delivery, owner } = context;
  return inTransactionFrom(platform, row, async (transaction) => {
    const { store, clock } = transaction;
    if ((await store.row(deliveries, owner.id, row.id))?.version !== row.version) return undefined;
    const { id: counter, dailyCap: cap } = destination;
    const isCapped = step === 'send' && needsSafeguards(context);
    if (isCapped && !(await fitsDailyCap(transaction, owner.id, { counter, key: delivery.id, cap }))) {
      const reason = `This destination has had its ${cap} check-ins for the day.`;
      await saveDelivery(transaction, owner, delivery, ended(delivery, 'skipped', reason));
      return undefined;
    }
    const now = clock.now();
    if (maySetPlace(context)) await invalidateShownPlace(store, owner.id, destination, now + timeoutMs);
    const sentTo = step === 'send' ? context.account : delivery.sentTo;
    return store.replace(deliveries, row, withNewLease(withAttemptStarted({ ...delivery, sentTo }, step, now), now));
  });
}

/** Records the result with all that follows from it. After a takeover the delivery changes only if it was posted. */
function commitResult(platform: Platform, due: DueAttempt, row: Row<Delivery>, result: Result): Promise<void> {
  const [{ context, step, destination }, leased] = [due, row.value];
  const { owner, kind } = context;
  const [startedAt, endedAt] = [leased.attempts.at(-1)?.startedAt ?? 0, platform.clock.now()];
  const hasPosted = step !== 'undo' && result.outcome === 'done';
  return inTransactionFrom(platform, row, async (transaction) => {
    const { store, clock } = transaction;
    const found = await store.get(deliveries, owner.id, leased.id);
    if (result instanceof SendFailure) await recordFailure(transaction, owner.id, destination, result);
    if (step === 'send' || hasPosted) await recordReach(transaction, owner.id, destination, result);
    if (found && (hasPosted || found.lease === leased.lease)) {
      const after = withAttemptEnded(found, { kind, step, startedAt, result }, endedAt);
      await saveDelivery(transaction, owner, found, after);
    }
    if (maySetPlace(context)) await invalidateShownPlace(store, owner.id, destination, clock.now());
    store.afterCommit(() => {
      attempted.inc({ kind: destination.kind, step, outcome: result.outcome });
      if (hasPosted) delays.observe({ kind: destination.kind }, (endedAt - leased.post.createdAt) / SECOND);
    });
  });
}

/** Stores a short wait, unless the delivery has changed since it was judged. */
export async function postpone(
  { store, clock }: Pick<Platform, 'store' | 'clock'>,
  { row, context }: DueAttempt,
  reason: string,
): Promise<void> {
  await store.replace(deliveries, row, postponed(context.delivery, reason, clock.now()));
}

/** One transaction, then the requests to the destination, then another transaction. Says whether they succeeded, if made. */
export async function makeAttempt(platform: Platform, judged: DueAttempt): Promise<boolean | undefined> {
  const { context, step } = judged;
  const refreshed = needsRefresh(judged.destination, platform.clock.now())
    ? await refreshToken(platform, context.owner, judged.destination).catch((error) =>
        asFailure(platform, judged, error),
      )
    : judged.destination;
  if (!refreshed) return postpone(platform, judged, 'Its token is being renewed.').then(() => false);
  const due = refreshed instanceof SendFailure ? judged : { ...judged, destination: refreshed };
  const attempt = attemptContextOf(platform, context, due.destination);

  const leased = await commitStart(platform, due, attempt.timeoutMs);
  if (!leased) return undefined;
  const lease = new Lease(platform, leased);
  const result =
    refreshed instanceof SendFailure
      ? refreshed
      : await runStep(step, context, attempt, lease).catch((error) => asFailure(platform, due, error));
  await lease.stop();
  const patience = { name: 'The injector', log: platform.log, mostTries: OUTAGE_TRIES };
  await throughOutages(() => commitResult(platform, due, leased, result), patience);
  return !(result instanceof SendFailure);
}
