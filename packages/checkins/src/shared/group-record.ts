import type { GroupDecision, History, RecordedVisit, RerunRange, Rules } from '@sojourn/core/detection';
import { isAgreed, longestCooldownMs, placeById, placeTimeId } from '@sojourn/core/detection';
import { SECOND } from '@sojourn/core/time';
import { reportGroupEvent } from '@sojourn/delivery';
import { checkInsDuring, type GroupCheckIn, groupCheckIns } from '@sojourn/groups';
import { deletedDuring, placeSummary } from '@sojourn/journal';
import { derivedId } from '@sojourn/runtime/tokens';
import type { UserContext } from '../record-events.ts';
import { readFixes } from '../rerun-history.ts';

/** It has nothing in common with the id of the member's own check-in, or another group's. */
function checkInId(groupId: string, userId: string, key: string): string {
  return derivedId(groupId, userId, key).slice(0, 20);
}

/** `context` has the group's rules. */
export async function reportDecision(context: UserContext, groupId: string, decision: GroupDecision): Promise<void> {
  const { transaction, user, rules } = context;
  const end =
    decision.kind === 'arrival'
      ? { leftAt: null, leftUncertain: false }
      : { leftAt: decision.leftAt, leftUncertain: decision.uncertain };
  if (decision.kind === 'corrected-departure') {
    // The departure has been told, so only the group's list changes.
    await transaction.store.update(groupCheckIns, groupId, checkInId(groupId, user.id, decision.key), (told) =>
      told?.leftUncertain ? { ...told, ...end } : undefined,
    );
    return;
  }
  const { placeId, arrivedAt, weak, late } = decision.visit;
  const place = placeById(rules, placeId);
  if (!place) return;
  const id = checkInId(groupId, user.id, placeTimeId(placeId, arrivedAt));
  const checkIn = { id, userId: user.id, place: placeSummary(place), arrivedAt, ...end, weak, late };
  await reportGroupEvent(transaction, groupId, user.id, { type: decision.kind, checkIn });
}

function asRecorded({ place, arrivedAt, leftAt, leftUncertain }: GroupCheckIn, rules: Rules): RecordedVisit {
  const dwellEndedAt = arrivedAt + (placeById(rules, place.id)?.dwell ?? 0) * SECOND;
  const to = leftAt ?? dwellEndedAt;
  const seenAt = leftUncertain ? Math.min(to, dwellEndedAt) : undefined;
  return { placeId: place.id, from: arrivedAt, to, seenAt, cools: true };
}

/** What the next step of a group's rerun needs: the member's kept fixes, and what the group knows or must not. */
export async function readGroupHistory(context: UserContext, groupId: string, range: RerunRange): Promise<History> {
  const { transaction, user, rules } = context;
  const { fixes, until } = await readFixes(context, { ...range, from: Math.max(range.from, rules.sharedSince ?? 0) });
  const marginMs = longestCooldownMs(rules);
  const near = { from: range.visitsFrom - marginMs, to: until + marginMs };
  const known = await checkInsDuring(transaction.store, groupId, user.id, near);
  const deleted = await deletedDuring(transaction.store, user.id, { from: range.visitsFrom, to: until });
  const visits = known
    .filter(({ place, arrivedAt }) => isAgreed(rules, place.id, arrivedAt))
    .map((checkIn) => asRecorded(checkIn, rules))
    .concat(deleted.map(({ from, to }) => ({ placeId: null, from, to })));
  return { fixes, until, visits };
}
