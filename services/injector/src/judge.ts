import type { Attempt, Delivery, Destination } from '@sojourn/delivery';
import { afterRestore, isAlwaysRepeatable, lacksYes, mayBePosted } from '@sojourn/delivery';
import { type DeliveryContext, followsArrival } from './delivery-context.ts';
import { FRESH_MS, freshSince, whySkipped } from './skip-reasons.ts';
import { ended, postponed, UNDO_WAIT_MS, undoDelayed } from './transitions.ts';

/** A read-back can miss a post that the destination is still storing, so there are several, spread out. */
export const MOST_READ_BACKS = 3;

export interface Step {
  step: Attempt['step'];
  destination: Destination;
}

/** Either an attempt to make, or what to store without one. Null removes the delivery. */
export type Verdict = Step | { becomes: Delivery | null };

/** The delivery postponed, where the operator's hold or a rate limit forbids any attempt for now. */
function whileBlocked(
  { delivery, controls }: DeliveryContext,
  destination: Destination,
  now: number,
): Delivery | undefined {
  if (controls.heldKinds?.includes(destination.kind)) {
    return postponed(delivery, 'The operator is holding this kind of destination.', now);
  }
  if ((destination.limitedUntil ?? 0) <= now) return undefined;
  return { ...delivery, reason: 'The destination asked Sojourn to wait.', dueAt: destination.limitedUntil ?? now };
}

/** Only success or the user ends a take-down. Reconnecting or editing its destination cuts these waits short. */
function judgeUndo(context: DeliveryContext, now: number): Verdict {
  const { delivery, destination, kind, account } = context;
  const delayed = (why: string, dueAt: number | null = now + UNDO_WAIT_MS): Verdict => ({
    becomes: undoDelayed(delivery, why, dueAt),
  });
  if (!mayBePosted(delivery)) return { becomes: ended(delivery, 'undone', 'You cancelled it.') };
  if (!destination) {
    if (kind.isServedBySojourn) return { becomes: ended(delivery, 'undone', 'The destination was deleted.') };
    return delayed('The destination was deleted: remove it there yourself, then dismiss this.', null);
  }
  if (destination.status !== 'ready') return delayed('Sojourn goes on once you reconnect the destination.');
  // Another account would answer that there is no such post, which passes for success.
  if (delivery.sentTo && delivery.sentTo !== account) {
    return delayed('The destination now posts somewhere else: change it back, or remove the post yourself.');
  }
  const blocked = whileBlocked(context, destination, now);
  return blocked ? { becomes: blocked } : { step: 'undo', destination };
}

/** A departure or correction goes after its arrival, and only where that went, but a member's departure stands alone. */
function behindArrival({ delivery, parent, news }: DeliveryContext, now: number): Delivery | undefined {
  const isPending = parent && ['waiting', 'asking', 'reconnect'].includes(parent.state);
  if (isPending) {
    const later = postponed(delivery, `It is waiting for its ${parent.post.event} to be sent.`, now);
    // Whatever brings the arrival's next try forward does the same for its departure.
    const sharesRetry = delivery.post.event === 'departure' && parent.state === 'waiting' && !parent.lease;
    return sharesRetry ? { ...later, dueAt: Math.max(later.dueAt ?? now, parent.dueAt ?? now) } : later;
  }
  const arrived = parent?.state === 'sent' || parent?.state === 'unknown';
  return arrived || news ? undefined : ended(delivery, 'skipped', 'The arrival did not go to this destination.');
}

function wasOpenAtRestore({ delivery, visit, news, controls }: DeliveryContext): boolean {
  const isUntried = delivery.resentAt === undefined && !isAlwaysRepeatable(delivery);
  const beganAt = news?.subject.beganAt ?? (delivery.post.checkIn && visit?.arrivedAt);
  return isUntried && beganAt !== undefined && beganAt < (controls.restoredAt ?? 0);
}

/** An arrival that other people see is capped, and needs approval where it is weak. A calendar entry is exempt. */
export function needsSafeguards({ delivery, kind, seenByOthers }: DeliveryContext): boolean {
  return seenByOthers && !kind.carriesTime && delivery.post.event === 'arrival' && delivery.resentAt === undefined;
}

function askingFirst(context: DeliveryContext, now: number): Delivery | undefined {
  const { delivery, visit, parent, seenByOthers } = context;
  if (!visit || !delivery.post.checkIn) return undefined;
  const isGuess = seenByOthers && lacksYes(visit, followsArrival(delivery) ? parent : delivery);
  if (!needsSafeguards(context)) {
    const reason = 'Other people see this destination, and you have not said yes to this venue.';
    return isGuess ? ended(delivery, 'skipped', reason) : undefined;
  }
  if (!isGuess && (!visit.weak || visit.confirmedAt || delivery.approvedAt)) return undefined;
  const doubt = isGuess ? 'The venue is Sojourn’s guess' : 'The check-in rests on a single fix';
  const reason = `${doubt}, and other people would see it. Approve it or dismiss it.`;
  return { ...delivery, state: 'asking', reason, dueAt: Math.max(now, freshSince(delivery, visit) + FRESH_MS) + 1 };
}

/** What to do after an attempt with no answer. Undefined means that a repeat is safe. */
function judgeDoubt(context: DeliveryContext, destination: Destination, now: number): Verdict | undefined {
  const { delivery, kind } = context;
  const { doubtSince, readBacks = 0 } = delivery;
  if (doubtSince === undefined) return undefined;
  const isRepeatSafe = now - doubtSince < kind.deduplicatesForMs;
  if (kind.readBack && destination.status === 'ready' && readBacks < (isRepeatSafe ? 1 : MOST_READ_BACKS)) {
    const blocked = whileBlocked(context, destination, now);
    return blocked ? { becomes: blocked } : { step: 'read-back', destination };
  }
  return isRepeatSafe ? undefined : { becomes: ended(delivery, 'unknown', null) };
}

function whyNotYet(context: DeliveryContext, destination: Destination, now: number): Delivery | undefined {
  const { delivery } = context;
  const skipped = whySkipped(context, destination, now);
  if (skipped) return ended(delivery, 'skipped', skipped);
  if (destination.status === 'reconnect') {
    return ended(delivery, delivery.post.event === 'test' ? 'failed' : 'reconnect', destination.problem);
  }
  const behind = followsArrival(delivery) && behindArrival(context, now);
  if (behind) return behind;
  if (wasOpenAtRestore(context)) return afterRestore(delivery);
  return askingFirst(context, now) ?? whileBlocked(context, destination, now);
}

/** What happens next to a delivery that is due. Pure. */
export function judge(context: DeliveryContext, now: number): Verdict {
  const { delivery, destination, visit } = context;
  if (delivery.state === 'undoing') return judgeUndo(context, now);
  if (context.news?.isWithdrawn) return { becomes: null };
  if (delivery.visitId !== null && !visit && delivery.doubtSince === undefined) return { becomes: null };
  if (delivery.visitId !== null && !visit) return { becomes: ended(delivery, 'skipped', 'The check-in was deleted.') };
  if (!destination) return { becomes: ended(delivery, 'skipped', 'The destination was deleted.') };
  const doubted = judgeDoubt(context, destination, now);
  if (doubted) return doubted;
  const becomes = whyNotYet(context, destination, now);
  return becomes ? { becomes } : { step: 'send', destination };
}
