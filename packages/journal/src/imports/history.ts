import { requireUser } from '@sojourn/accounts';
import { Simulation } from '@sojourn/core/analysis';
import type { Rules } from '@sojourn/core/detection';
import { initialState, isPrivateStay, placeById, placesNear } from '@sojourn/core/detection';
import { isUsablePosition, metresOutside } from '@sojourn/core/geo';
import { mergeRanges, touchesMerged } from '@sojourn/core/time';
import { loadRules } from '@sojourn/places';
import type { StoreAndClock } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import { isSliceOver, mapInSlices, nextSlice } from '@sojourn/runtime/time-slices';
import { PrivacyMask, storedTrack } from '@sojourn/tracking';
import { addStay } from './add-stay.ts';
import { addVisit, prefetch, type Site } from './add-visit.ts';
import { type Contents, nothingUsable } from './contents.ts';
import { Detected } from './detected.ts';
import { type Entry, remainder } from './entries.ts';
import { JournalWindow } from './journal-window.ts';
import { statedEntries } from './stated-entries.ts';
import { asFollowed, type StatedVisit } from './stated-visits.ts';
import type { ImportJob } from './tables.ts';
import { TrackWriter } from './tracks.ts';
import { type Import, write } from './writes.ts';

const ENTRIES_AT_ONCE = 200;
/** An entry takes about as long to store as this many fixes. */
const FIXES_AN_ENTRY = 30;

/** The parts of the stays that the file does not state itself. Both lists are in order of time. */
function* unstated(stays: Entry[], stated: readonly StatedVisit[]): Generator<Entry> {
  let [next, current] = [0, [] as StatedVisit[]];
  for (const stay of stays) {
    for (let visit = stated[next]; visit && visit.from <= stay.to; visit = stated[++next]) current.push(visit);
    current = current.filter(({ to }) => to >= stay.from);
    for (const piece of remainder(stay, current)) yield { ...stay, ...piece };
  }
}

/** Where the entry is a visit to, by today's places. Null where it must be left out, and undefined for a stay. */
function siteOf(entry: Entry, rules: Rules): Site | null | undefined {
  if (entry.decided) {
    const place = placeById(rules, entry.decided.placeId);
    return place && place.mode !== 'private' ? { place } : null;
  }
  const isLocated = isUsablePosition(entry);
  if (isLocated && isPrivateStay(rules, entry)) return null;
  const around = isLocated && entry.source !== 'detected' ? placesNear(rules, entry) : [];
  const place = around.find((one) => metresOutside(one, entry) <= 0);
  return place ? { place } : entry.venue && { venue: entry.venue };
}

function storeEntries(target: Import, entries: Entry[]): Promise<void> {
  const range = { from: Math.min(...entries.map(({ from }) => from)), to: Math.max(...entries.map(({ to }) => to)) };
  return write(target, async (step) => {
    const [rules, journal] = await Promise.all([loadRules(target.store, step.user), JournalWindow.load(step, range)]);
    const merge = { ...step, rules, journal, entries };
    const sited = await mapInSlices(target.userId, entries, (entry) => ({ entry, site: siteOf(entry, rules) }));
    await Promise.all(sited.map(({ entry, site }) => site && prefetch(merge, entry, site)));
    for (const { entry, site } of sited) {
      if (isSliceOver()) await nextSlice(target.userId);
      if (site) await addVisit(merge, entry, site);
      else if (site === undefined) await addStay(merge, entry);
    }
  });
}

/**
 * Adds a file's fixes to history, and its visits and stays to the journal: those that it states, and those that the
 * decision finds from a fresh state. It keeps `job` up to date, and calls `onWork` between batches with the share done;
 * that may throw, to stop. `posted` has Swarm's ids of the check-ins that Sojourn made there.
 */
export async function importHistory(
  { store, clock }: StoreAndClock,
  userId: string,
  { fixes, stated, skipped, posted }: Contents & { posted: ReadonlySet<string> },
  job: ImportJob,
  onWork: (share: number) => void,
): Promise<void> {
  const { checkins } = stated;
  if (fixes.count + checkins.length === 0) throw new InputError(nothingUsable(job.name, 'history', skipped));
  let from = checkins.reduce((first, { time }) => Math.min(first, time), Number.POSITIVE_INFINITY);
  const to = checkins.reduce((last, { time }) => Math.max(last, time), fixes.latestTime);
  Object.assign(job, { fixes: fixes.count, from: Math.min(from, to), to, skipped });
  const target: Import = { store, clock, userId, job };
  const [user, track] = await Promise.all([requireUser(store, userId), storedTrack(store, userId)]);
  const rules = await loadRules(store, user);
  const state = { ...initialState(), erased: track?.state.erased ?? [] };
  // The fixes come in order, so the decision needs no long memory for late ones.
  const simulation = new Simulation({ ...rules, historyMs: 0 }, { state });
  const detected = new Detected(rules);
  const tracks = new TrackWriter(target, await PrivacyMask.load(store, user));
  const trackShare = fixes.count / (1.2 * fixes.count + FIXES_AN_ENTRY * (checkins.length + stated.visits.length));
  let done = 0;
  for (const batch of fixes.batches()) {
    from = Math.min(from, batch[0]?.time ?? from);
    job.from = from;
    await mapInSlices(userId, stated.replaceStatedFixes(batch), (fix) =>
      detected.add(simulation.feed(asFollowed(fix, simulation.state.followed))),
    );
    await tracks.add(batch);
    done += batch.length;
    onWork((trackShare * done) / fixes.count);
  }
  await tracks.flush();
  detected.finish(simulation, clock.now());
  // A visit that the file states is kept whatever the place's rules, so it takes the place of an unannounced one.
  const statedTimes = mergeRanges(stated.visits);
  const found = detected.visits.filter(
    (entry) => !entry.decided?.unannounced || !touchesMerged(statedTimes, entry.from + 1, entry.to - 1),
  );

  const named = await statedEntries(target, stated, rules, posted);
  const byTime = (a: Entry, b: Entry): number => a.from - b.from;
  // Each kind completes, or gives way to, those before it.
  const kinds = [
    found.sort(byTime),
    named.filter(({ venue, source }) => venue && source === 'stated'),
    named.filter(({ venue, source }) => venue && source === 'check-in'),
    named.filter(({ venue }) => !venue).sort(byTime),
    [...unstated(detected.stays.sort(byTime), stated.visits)],
  ];
  const total = kinds.reduce((sum, { length }) => sum + length, 0);
  let stored = 0;
  for (const entries of kinds) {
    for (let at = 0; at < entries.length; at += ENTRIES_AT_ONCE) {
      onWork(trackShare + ((1 - trackShare) * (stored + at)) / total);
      await storeEntries(target, entries.slice(at, at + ENTRIES_AT_ONCE));
    }
    stored += entries.length;
  }
}
