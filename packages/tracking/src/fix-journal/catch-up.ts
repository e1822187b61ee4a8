import { type User, users } from '@sojourn/accounts';
import type { KeptFix, Outcome, Rules } from '@sojourn/core/detection';
import { decide, forJournaledFixes, trackOf } from '@sojourn/core/detection';
import { loadRules } from '@sojourn/places';
import type { Reader } from '@sojourn/store';
import { addToRuns } from '../history/fix-runs.ts';
import { unpackFix } from '../history/packed-fix.ts';
import type { QueuedInput } from '../inputs.ts';
import { type Track, timerAfter } from '../tables.ts';
import type { JournalEntry } from './lines.ts';

/** The part of a track that uneventful fixes are decided from. */
export type TrackHead = Pick<
  Track,
  'partition' | 'state' | 'appliedSequence' | 'timer' | 'keptFrom' | 'receivedFrom' | 'setAside' | 'openSilence'
>;

/** Where a user's journaled fixes have led. */
export type Progress = Pick<Outcome, 'state' | 'wakeAt'>;

/**
 * Decides a fix, provided that it is uneventful: it moves the state on and joins history, with no visit or anything else
 * to store yet. Deciding `kept` gives the same state again, so only such a fix may wait in the journal. A stored timer
 * makes every fix eventful, so that it is never out of date.
 */
export function decideUneventful(
  { timer, keptFrom = 0, receivedFrom = 0, setAside, openSilence }: TrackHead,
  before: Progress,
  rules: Rules,
  fix: KeptFix,
): (Progress & { kept: KeptFix }) | undefined {
  if (timer || rules.historyMs === 0 || fix.time < keptFrom || setAside?.[fix.device]?.wrongClock) return undefined;
  if (fix.received < receivedFrom) return undefined;
  // An overdue timer runs first.
  if (before.wakeAt !== null && before.wakeAt < fix.received) return undefined;
  // Each group's decision must see the fix too.
  if (rules.groups) return undefined;
  const device = trackOf(before.state, fix.device);
  // Two fixes with one time are told apart by details that masking removes.
  if (fix.time === device?.time) return undefined;
  const { state, decisions, wakeAt } = decide(before.state, rules, { kind: 'fix', fix });
  const [only] = decisions;
  if (decisions.length > 1 || only?.kind !== 'keep' || only.fix.time !== fix.time) return undefined;
  // A group's place can change before the fix is decided again, and the fix would then start no dwell there.
  if (state.late || (wakeAt !== null && rules.listed)) return undefined;
  // The open visits must learn that the phone's silence is over.
  if (openSilence && openSilence.from !== trackOf(state, state.followed)?.time) return undefined;
  // `PrivacyMask` takes this flag from the stored track.
  if (trackOf(state, fix.device)?.hidden !== device?.hidden) return undefined;
  return { state, wakeAt, kept: only.fix };
}

export function entriesAfter({ appliedSequence = 0 }: TrackHead, entries: JournalEntry[]): JournalEntry[] {
  return entries.filter(([, sequence]) => sequence > appliedSequence);
}

/** Gives the entries that the track lacks as inputs, which the caller must see applied, and marks them as included. */
export function takeEntries(track: Track, entries: JournalEntry[]): QueuedInput[] {
  const lacking = entriesAfter(track, entries);
  track.appliedSequence = lacking.at(-1)?.[1] ?? track.appliedSequence;
  return lacking.map(([userId, , fix]) => [userId, fix]);
}

/**
 * Moves the track's state and timer past its user's journal entries, in place, and gives the fixes that history then lacks.
 * An entry that was appended while an edit committed may no longer be uneventful. It and those after it are left to the
 * processor.
 */
export function applyUneventful(track: TrackHead, rules: Rules, entries: JournalEntry[]): KeptFix[] {
  const kept: KeptFix[] = [];
  let { timer } = track;
  for (const [, sequence, fix] of entriesAfter(track, entries)) {
    const before = { state: track.state, wakeAt: timer?.wakeAt ?? null };
    const outcome = decideUneventful(track, before, forJournaledFixes(rules), unpackFix(fix));
    if (!outcome) break;
    timer = timerAfter(timer, outcome.wakeAt, outcome.kept.received);
    track.state = outcome.state;
    track.appliedSequence = sequence;
    kept.push(outcome.kept);
  }
  track.timer = timer;
  return kept;
}

/**
 * Applies a user's journal entries to their track and its history, in place, under the rules that `store` holds. Gives
 * the fixes that it added, and their user.
 */
export async function catchUp(
  store: Reader,
  track: Track,
  entries: JournalEntry[],
): Promise<{ user: User; fixes: KeptFix[] } | undefined> {
  const [userId] = entriesAfter(track, entries)[0] ?? [];
  const user = userId && (await store.get(users, userId, userId));
  if (!user) return undefined;
  const fixes = applyUneventful(track, await loadRules(store, user), entries);
  for (const fix of fixes) addToRuns(track.tail, fix);
  return { user, fixes };
}
