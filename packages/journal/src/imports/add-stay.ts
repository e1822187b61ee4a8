import { isOffRecord } from '@sojourn/core/detection';
import type { TimeRange } from '@sojourn/core/time';
import { keepsStays, type StoredStay, stayRetention } from '@sojourn/tracking';
import { timeOfVisit } from '../visits.ts';
import { type Entry, isNear, lengthOf, remainder, SLACK_MS } from './entries.ts';
import { amend, competes, DELETED, lacksTimes, type Merge, withTimes } from './merge.ts';
import { ALREADY_THERE, NO_HISTORY, OFF_RECORD } from './writes.ts';

/** Its age counts from the import, or an old file would give nothing. */
function importedStay({ user, now, importId }: Merge, { from, to, lat, lon }: Entry): StoredStay {
  return { from, to, lat, lon, importId, ...stayRetention(user, now) };
}

/** The times of the visits that leave no room for the stay. */
function visitedTimes(merge: Merge, entry: Entry): TimeRange[] {
  const trimmed = merge.journal.foundDuring(entry).filter(({ visit }) => isNear(visit.place, entry));
  const standing = merge.journal
    .visitsDuring(entry)
    .filter((visit) => visit.status === 'checked-in' && !lacksTimes(visit))
    .map((visit) => ({ ...visit.place, ...timeOfVisit(visit, merge.now), importId: visit.importId }))
    .filter((visit) => competes(merge, entry, visit));
  return [...standing, ...trimmed];
}

/** False where the stay is there already. */
async function place(merge: Merge, entry: Entry): Promise<boolean> {
  const { journal } = merge;
  const rivals = journal.staysDuring(entry).filter((other) => competes(merge, entry, other));
  const checkin = journal
    .visitsDuring({ from: entry.from - SLACK_MS, to: entry.to })
    .find((visit) => lacksTimes(visit) && visit.arrivedAt >= entry.from - SLACK_MS && isNear(visit.place, entry));
  if (checkin && rivals.length === 0) {
    const replaced = keepsStays(merge.user) ? [importedStay(merge, entry)] : undefined;
    await amend(merge, { ...withTimes(checkin, entry), replaced }, { gaveTimes: true });
    return true;
  }
  if (!keepsStays(merge.user)) {
    merge.skip('stays', NO_HISTORY);
    return true;
  }
  const same = rivals.filter((other) => isNear(other, entry));
  if (same.length === 0 || same.length < rivals.length) {
    const pieces = remainder(entry, rivals);
    for (const piece of pieces) await journal.putStay(importedStay(merge, { ...entry, ...piece }));
    merge.count('stays', pieces.length);
    return pieces.length > 0;
  }
  // An export that ended during the stay, or a phone that saw only part of it.
  const from = Math.min(entry.from, ...same.map((other) => other.from));
  const to = Math.max(entry.to, ...same.map((other) => other.to));
  if (to - from - same.reduce((sum, other) => sum + lengthOf(other), 0) <= 2 * SLACK_MS) return false;
  for (const other of same) await journal.removeStay(other);
  await journal.putStay({ ...importedStay(merge, { ...entry, from, to }), replaced: same });
  merge.count('stays', 1 - same.filter(({ importId }) => importId === merge.importId).length);
  return true;
}

/** Adds as much of a stay as the journal lacks. One that holds a check-in gives that its times instead. */
export async function addStay(merge: Merge, entry: Entry): Promise<void> {
  const { journal, rules, skip } = merge;
  if (isOffRecord(merge, rules, entry.from, entry.to)) return skip('stays', OFF_RECORD);
  if (journal.isDeletedTime(entry)) return skip('stays', DELETED);
  let isNew = false;
  for (const piece of remainder(entry, visitedTimes(merge, entry))) {
    isNew = (await place(merge, { ...entry, ...piece })) || isNew;
  }
  if (!isNew) skip('stays', ALREADY_THERE);
}
