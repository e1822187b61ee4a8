import { DAY, HOUR, MINUTE, SECOND } from '@sojourn/core/time';
import type { Attempt, Delivery } from '@sojourn/delivery';
import { LocalFailure, SendFailure } from '@sojourn/destinations/failure';
import type { Kind, Receipt } from '@sojourn/destinations/port';
import { ended, UNDO_WAIT_MS, undoDelayed } from './transitions.ts';

/** 32 hours in all. */
const RETRY_WAITS_MS = [
  ...[2, 10, 30].map((seconds) => seconds * SECOND),
  ...[1, 2, 5, 10, 10, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 4, 6, 6, 12].map((hours) => hours * HOUR),
];
const READ_BACK_WAITS_MS = [5 * SECOND, 20 * SECOND, MINUTE];
const LOCAL_FAILURE_WAIT_MS = SECOND;
const ATTEMPTS_KEPT = 200;

/** How an attempt ended. */
export type Result =
  | { outcome: 'done'; receipt?: Receipt; detail?: string }
  | { outcome: 'absent'; detail?: undefined }
  | { outcome: 'skipped'; detail: string }
  | SendFailure;

/** Committed before the attempt, so that after a crash `doubtSince` shows that the post may have gone out. */
export function withAttemptStarted(delivery: Delivery, step: Attempt['step'], now: number): Delivery {
  const attempt: Attempt = { step, startedAt: now, endedAt: null, outcome: 'running', detail: null };
  const started = { ...delivery, reason: null, attempts: [...delivery.attempts, attempt].slice(-ATTEMPTS_KEPT) };
  if (step === 'read-back') return { ...started, readBacks: (delivery.readBacks ?? 0) + 1 };
  if (step === 'undo') return started;
  return { ...started, readBacks: 0, doubtSince: delivery.doubtSince ?? now };
}

/** A far-off time from a faulty server must not block a destination for good. */
export function limitEnd({ retryAt }: SendFailure, now: number): number | undefined {
  return retryAt === undefined ? undefined : Math.min(retryAt, now + DAY);
}

/** Undefined once the retries are used up. The spread keeps a recovering server from getting them all at once. */
function retried(delivery: Delivery, failure: SendFailure, now: number): Delivery | undefined {
  if (failure instanceof LocalFailure)
    return { ...delivery, reason: failure.message, dueAt: now + LOCAL_FAILURE_WAIT_MS };
  const waitMs = RETRY_WAITS_MS[delivery.tries - 1];
  if (waitMs === undefined) return undefined;
  const dueAt = Math.max(now + Math.round(waitMs * (1 + Math.random() / 5)), limitEnd(failure, now) ?? 0);
  return { ...delivery, reason: failure.message, dueAt };
}

function awaitingReadBack(delivery: Delivery, now: number): Delivery {
  const reason = 'Sojourn is looking for it there before doing anything more.';
  return { ...delivery, reason, dueAt: now + (READ_BACK_WAITS_MS[delivery.readBacks ?? 0] ?? 0) };
}

function afterFailedSend(delivery: Delivery, kind: Kind, failure: SendFailure, now: number): Delivery {
  const { outcome, message } = failure;
  const isTest = delivery.post.event === 'test';
  const isAnswer = outcome !== 'expired' && !(failure instanceof LocalFailure && outcome === 'not-sent');
  if (isTest && isAnswer) return ended({ ...delivery, doubtSince: undefined }, 'failed', message);
  if (outcome === 'revoked') return ended(delivery, 'reconnect', message);
  if (outcome === 'refused') return ended(delivery, 'failed', message);
  if (outcome === 'unknown' && kind.deduplicatesForMs === 0) {
    return kind.readBack ? awaitingReadBack(delivery, now) : ended(delivery, 'unknown', message);
  }
  return retried(delivery, failure, now) ?? ended(delivery, 'failed', `${message} Sojourn has stopped trying.`);
}

function afterUndo(delivery: Delivery, result: Result, now: number): Delivery {
  if (!(result instanceof SendFailure)) return ended(delivery, 'undone', result.detail ?? null);
  if (delivery.state !== 'undoing') return delivery;
  const latest = Math.max(now + UNDO_WAIT_MS, limitEnd(result, now) ?? 0);
  const retry = result.outcome === 'refused' ? undefined : retried(delivery, result, now);
  return undoDelayed(delivery, result.message, Math.min(retry?.dueAt ?? latest, latest));
}

/** One reset of a kept-alive connection is put down to Sojourn. A second in a row counts against the server. */
function attributed({ attempts }: Delivery, result: Result): Result {
  const isRepeat =
    result instanceof LocalFailure && result.outcome === 'unknown' && attempts.at(-2)?.detail === result.message;
  return isRepeat ? new SendFailure(result.outcome, result.message) : result;
}

/** The delivery once the attempt that began at `startedAt` has ended. The user may have acted meanwhile. */
export function withAttemptEnded(
  current: Delivery,
  { kind, step, startedAt, result: given }: { kind: Kind; step: Attempt['step']; startedAt: number; result: Result },
  now: number,
): Delivery {
  const result = attributed(current, given);
  const { outcome } = result;
  const detail = (result instanceof SendFailure ? result.message : result.detail) ?? null;
  const attempts = current.attempts.map((attempt) =>
    attempt.startedAt === startedAt && attempt.step === step ? { ...attempt, endedAt: now, outcome, detail } : attempt,
  );
  // Counted here, so that an attempt which a crash cut short never lengthens a wait. An undo starts its own count.
  const isCounted = step === (current.state === 'undoing' ? 'undo' : 'send') && !(result instanceof LocalFailure);
  let delivery: Delivery = { ...current, attempts, lease: undefined, tries: current.tries + (isCounted ? 1 : 0) };
  if (step === 'undo') return afterUndo(delivery, result, now);

  if (result.outcome === 'done') delivery = { ...delivery, receipt: result.receipt ?? {} };
  // A clear refusal shows that this attempt posted nothing, but says nothing of an earlier one that got no answer.
  const isSettled = step === 'send' && outcome !== 'unknown' && delivery.doubtSince === startedAt;
  if (isSettled && outcome !== 'done') delivery = { ...delivery, doubtSince: undefined };
  if (delivery.state === 'undoing') return { ...delivery, dueAt: now };
  if (outcome === 'done') return ended(delivery, delivery.receipt?.offered ? 'offered' : 'sent', detail);
  if (delivery.state !== 'waiting') return delivery;
  if (step === 'read-back') return awaitingReadBack(delivery, now);
  return result instanceof SendFailure
    ? afterFailedSend(delivery, kind, result, now)
    : ended(delivery, 'skipped', detail);
}
