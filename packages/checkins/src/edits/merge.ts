import type { User } from '@sojourn/accounts';
import { TAG_LIMITS } from '@sojourn/core/geo';
import { distinctTags } from '@sojourn/core/text';
import { mergeRanges, type TimeRange } from '@sojourn/core/time';
import { planDeliveries, withdrawDeliveries } from '@sojourn/delivery';
import {
  cedeStays,
  deletedVisits,
  foundTimesOf,
  MOST_NOTE_CHARACTERS,
  requireVisibleVisit,
  type VisitRecord,
  visits,
} from '@sojourn/journal';
import type { Platform } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { corrected } from '../corrections.ts';
import { closeStaleQuestions } from '../questions.ts';
import { reviseCheckin } from '../revision.ts';
import { editVisits, requireFinished, silencesDuring, visitsWithin } from './editing.ts';

type Pair = [VisitRecord, VisitRecord];

function endOf({ arrivedAt, leftAt }: VisitRecord): number {
  return leftAt ?? arrivedAt;
}

function spanOf(pair: Pair): TimeRange {
  return { from: pair[0].arrivedAt, to: Math.max(...pair.map(endOf)) };
}

/** The one that was announced lives on, so that its number and its calendar entries do. */
function weightOf({ number, logOnly }: VisitRecord): number {
  if (number === null) return 0;
  return logOnly ? 1 : 2;
}

function wordsOf(pair: Pair): Pick<VisitRecord, 'note' | 'tags'> {
  const note = [...new Set(pair.flatMap((visit) => visit.note ?? []))].join('\n');
  const tags = distinctTags(pair.flatMap((visit) => visit.tags ?? []));
  if (note.length > MOST_NOTE_CHARACTERS && pair.every((visit) => visit.note !== note))
    throw new ConflictError(`Together their notes have over ${MOST_NOTE_CHARACTERS} characters. Shorten one first.`);
  if (tags.length > TAG_LIMITS.count)
    throw new ConflictError(`Together they have over ${TAG_LIMITS.count} tags. Remove some first.`);
  return { note: note || undefined, tags };
}

/** Where the two overlap, the earlier one's silences stand. */
function joined(kept: VisitRecord, pair: Pair, now: number): VisitRecord {
  const [first, second] = pair;
  const { from, to } = spanOf(pair);
  const place = pair.some((visit) => visit.corrected?.includes('place')) ? kept.place : undefined;
  return {
    ...corrected(kept, { place, arrivedAt: from, leftAt: to }),
    ...wordsOf(pair),
    leftUncertain: (endOf(second) === to ? second : first).leftUncertain,
    unannounced: first.unannounced && second.unannounced && kept.unannounced,
    weak: first.weak && second.weak,
    silences: [...silencesDuring(first, { from, to }, now), ...silencesDuring(second, { from: endOf(first), to }, now)],
    foundTimes: mergeRanges(pair.flatMap((visit) => foundTimesOf(visit, now))),
    importId: undefined,
  };
}

/** Makes one visit of two at a place, with the time between them. The other's number, if any, is not used again. */
export function mergeVisits(platform: Platform, user: User, ids: [string, string]): Promise<VisitRecord> {
  return editVisits(platform, user.id, async (transaction, track) => {
    const { store, clock } = transaction;
    const pair: Pair = [await requireVisibleVisit(store, user, ids[0]), await requireVisibleVisit(store, user, ids[1])];
    const [first, second] = pair.sort((a, b) => a.arrivedAt - b.arrivedAt);
    if (first.id === second.id) throw new ConflictError('A visit cannot be merged with itself.');
    if (first.place.id !== second.place.id)
      throw new ConflictError('They are at different places. Correct the place of one first.');
    for (const visit of pair) requireFinished(visit, track, clock.now());
    const between = await visitsWithin(transaction, user.id, first.place.id, {
      from: endOf(first),
      to: second.arrivedAt,
    });
    if (endOf(first) < second.arrivedAt && between.some(({ id }) => !ids.includes(id)))
      throw new ConflictError('Another visit there lies between them. Merge that one first.');

    const [kept, gone] = weightOf(second) > weightOf(first) ? [second, first] : [first, second];
    const visit = joined(kept, pair, clock.now());
    await store.put(visits, user.id, visit.id, visit);
    await store.remove(visits, user.id, gone.id);
    await store.put(deletedVisits, user.id, gone.id, { id: gone.id });
    await withdrawDeliveries(transaction, user.id, gone.id, { undo: 'as-correction' });
    await planDeliveries(transaction, user, visit, 'correction');
    await reviseCheckin(transaction, user, gone);
    await reviseCheckin(transaction, user, kept, visit);
    await cedeStays(store, user.id, visit);
    await closeStaleQuestions(transaction, user);
    return visit;
  });
}
