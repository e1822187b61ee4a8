import type { User } from '@sojourn/accounts/users/tables';
import { initialState, type Outcome } from '@sojourn/core/detection/decide';
import type { Decision } from '@sojourn/core/detection/decision';
import { placeById, type Rules } from '@sojourn/core/detection/rules';
import type { VisitRecord } from '@sojourn/journal/tables';
import { newVisitRecord } from '@sojourn/journal/visits';
import { addToRuns } from '@sojourn/tracking/history/fix-runs';
import type { OutboxEntry, Track } from '@sojourn/tracking/tables';

/** More than a user can have at once, so that only deleted devices drop out. */
const MOST_DEVICES_COUNTED = 100;

export interface TrackContext {
  user: User;
  rules: Rules;
  now: number;
}

export function newTrack(partition: number): Track {
  return { partition, state: initialState(), lastNumber: 0, tail: [], checkpointAt: 0 };
}

export function addToOutbox(track: Track, entry: OutboxEntry, now: number): void {
  track.outbox ??= { since: now, entries: [] };
  track.outbox.entries.push(entry);
}

/** The number and the check-in that takes it are one write, so no crash or race can leave a gap or a repeat. */
export function addVisit(track: Track, visit: VisitRecord, now: number): void {
  const numbered = visit.status === 'checked-in' && visit.origin !== 'trial';
  addToOutbox(track, { kind: 'visit', visit: numbered ? { ...visit, number: ++track.lastNumber } : visit }, now);
}

function countSetAside(track: Track, { fix, reason }: Decision & { kind: 'set-aside' }, now: number): void {
  const { [fix.device]: before, ...others } = track.setAside ?? {};
  const counts = { ...before?.counts, [reason]: (before?.counts[reason] ?? 0) + 1 };
  const kept = Object.entries(others).slice(-MOST_DEVICES_COUNTED);
  track.setAside = { ...Object.fromEntries(kept), [fix.device]: { lastAt: fix.received, counts } };
  if (reason !== 'wrong-clock' && reason !== 'future') return;
  if (track.outbox?.entries.some((entry) => entry.kind === 'wrong-clock' && entry.device === fix.device)) return;
  addToOutbox(track, { kind: 'wrong-clock', device: fix.device, at: fix.received, ahead: reason === 'future' }, now);
}

/** A few copies of a large outline would overfill the track. Readers stretch the place's own, as it then stands. */
function withoutOutline(decision: Decision & OutboxEntry): OutboxEntry {
  if (decision.kind !== 'near-miss' || !decision.nearMiss.change?.polygon) return decision;
  return { ...decision, nearMiss: { ...decision.nearMiss, change: { polygon: [] } } };
}

function absorbDecision(track: Track, decision: Decision, { user, rules, now }: TrackContext): void {
  if (decision.kind === 'set-aside') {
    countSetAside(track, decision, now);
  } else if (decision.kind === 'arrival') {
    const place = placeById(rules, decision.visit.placeId);
    if (place) addVisit(track, newVisitRecord(user.id, decision.visit, place, now), now);
  } else if (decision.kind === 'departure') {
    addToOutbox(track, decision, now);
  } else if (user.historyDays > 0) {
    if (decision.kind === 'keep') addToRuns(track.tail, decision.fix);
    else addToOutbox(track, withoutOutline(decision), now);
  }
}

/** Writes what was decided at `at` into the track, in place. Says whether there is anything to save. */
export function absorb(
  track: Track,
  { state, decisions, wakeAt }: Outcome,
  at: number,
  context: TrackContext,
): boolean {
  const timerMoved = wakeAt !== (track.timer?.wakeAt ?? null);
  const changed = timerMoved || state !== track.state || decisions.length > 0;
  track.state = state;
  if (timerMoved) track.timer = wakeAt === null ? undefined : { wakeAt, setAt: at };
  for (const decision of decisions) absorbDecision(track, decision, context);
  return changed;
}
