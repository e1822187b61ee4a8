import { HOUR, MINUTE, SECOND } from '@sojourn/core/time';
import { type Delivery, type DeliveryState, isAlwaysRepeatable } from '@sojourn/delivery';

const MAY_HAVE_GONE = 'It may or may not have been sent: look there, then resend or dismiss it.';

/** A delivery that may have been posted is never shown as if it had not been. */
export function ended(delivery: Delivery, state: DeliveryState, reason: string | null): Delivery {
  const deniesPost = state === 'skipped' || state === 'failed' || state === 'unknown';
  const isInDoubt = deniesPost && delivery.doubtSince !== undefined && !isAlwaysRepeatable(delivery);
  if (!isInDoubt) return { ...delivery, state, reason, dueAt: null };
  return { ...delivery, state: 'unknown', reason: reason ? `${reason} ${MAY_HAVE_GONE}` : MAY_HAVE_GONE, dueAt: null };
}

/** A take-down never gives up, so this is its longest wait. */
export const UNDO_WAIT_MS = HOUR;

export function undoDelayed(delivery: Delivery, why: string, dueAt: number | null): Delivery {
  return { ...delivery, reason: `It has not been taken down. ${why}`, dueAt };
}

/** For a wait on something outside the delivery. An older one is checked less often, so a long wait costs little. */
export function postponed(delivery: Delivery, reason: string, now: number): Delivery {
  const ageMs = now - (delivery.resentAt ?? delivery.post.createdAt);
  return { ...delivery, reason, dueAt: now + Math.round(Math.min(Math.max(ageMs / 4, SECOND / 2), MINUTE)) };
}

/** A delivery that is due while leased was left by an injector that died or froze. */
export function withoutExpiredLease(delivery: Delivery): Delivery {
  if (!delivery.lease) return delivery;
  const detail = 'Sojourn stopped before it had an answer.';
  const attempts = delivery.attempts.map((attempt) =>
    attempt.outcome === 'running' ? { ...attempt, outcome: 'interrupted' as const, detail } : attempt,
  );
  return { ...delivery, lease: undefined, attempts };
}
