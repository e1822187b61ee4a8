import { users } from '@sojourn/accounts';
import type { KeptFix, Rules, TrackState } from '@sojourn/core/detection';
import { decide, forJournaledFixes, trackOf } from '@sojourn/core/detection';
import { loadRules } from '@sojourn/places';
import type { Reader } from '@sojourn/store';
import { addToRuns } from '../history/fix-runs.ts';
import { packFix, unpackFix } from '../history/packed-fix.ts';
import type { QueuedInput } from '../inputs.ts';
import { keepForLog } from '../log/records.ts';
import type { Track } from '../tables.ts';
import type { JournalEntry } from './lines.ts';

/** The part of a track that uneventful fixes are decided from. */
export type TrackHead = Pick<
  Track,
  'partition' | 'state' | 'appliedSequence' | 'timer' | 'keptFrom' | 'receivedFrom' | 'setAside' | 'openSilence'
>;

/**
 * Decides a fix, provided that it is uneventful: it moves the state on and joins history, with no visit, timer or
 * anything else to store. Deciding `kept` gives the same state again, so only such a fix may wait in the journal.
 */
export function decideUneventful(
  { timer, keptFrom = 0, receivedFrom = 0, setAside, openSilence }: TrackHead,
  before: TrackState,
  rules: Rules,
  fix: KeptFix,
): { state: TrackState; kept: KeptFix } | undefined {
  if (timer || rules.historyMs === 0 || fix.time < keptFrom || setAside?.[fix.device]?.wrongClock) return undefined;
  if (fix.received < receivedFrom) return undefined;
  // Each group's decision must see the fix too.
  if (rules.groups) return undefined;
  const device = trackOf(before, fix.device);
  // Two fixes with one time are told apart by details that masking removes.
  if (fix.time === device?.time) return undefined;
  const { state, decisions, wakeAt } = decide(before, rules, { kind: 'fix', fix });
  const [only] = decisions;
  if (wakeAt !== null || decisions.length > 1 || only?.kind !== 'keep' || only.fix.time !== fix.time) return undefined;
  // The open visits must learn that the phone's silence is over.
  if (openSilence && openSilence.from !== trackOf(state, state.followed)?.time) return undefined;
  // `PrivacyMask` takes this flag from the stored track.
  if (trackOf(state, fix.device)?.hidden !== device?.hidden) return undefined;
  return { state, kept: only.fix };
}

function entriesAfter({ appliedSequence = 0 }: TrackHead, entries: JournalEntry[]): JournalEntry[] {
  return entries.filter(([, sequence]) => sequence > appliedSequence);
}

/** Gives the entries that the track lacks as inputs, which the caller must see applied, and marks them as included. */
export function takeEntries(track: Track, entries: JournalEntry[]): QueuedInput[] {
  const lacking = entriesAfter(track, entries);
  track.appliedSequence = lacking.at(-1)?.[1] ?? track.appliedSequence;
  return lacking.map(([userId, , fix]) => [userId, fix]);
}

/**
 * Moves the track's state past its user's journal entries, in place, and gives the fixes that history then lacks. An entry
 * that was appended while an edit committed may no longer be uneventful. It and those after it are left to the processor.
 */
export function applyUneventful(track: TrackHead, rules: Rules, entries: JournalEntry[]): KeptFix[] {
  const kept: KeptFix[] = [];
  for (const [, sequence, fix] of entriesAfter(track, entries)) {
    const outcome = decideUneventful(track, track.state, forJournaledFixes(rules), unpackFix(fix));
    if (!outcome) break;
    track.state = outcome.state;
    track.appliedSequence = sequence;
    kept.push(outcome.kept);
  }
  return kept;
}

/** Applies a user's journal entries to their track and its history, in place, under the rules that `store` holds. */
export async function catchUp(store: Reader, track: Track, entries: JournalEntry[]): Promise<void> {
  const [userId] = entriesAfter(track, entries)[0] ?? [];
  const user = userId && (await store.get(users, userId, userId));
  if (!user) return;
  for (const fix of applyUneventful(track, await loadRules(store, user), entries)) {
    addToRuns(track.tail, fix);
    keepForLog(track, packFix(fix));
  }
}
