import { isVisitAtTime } from '@sojourn/core/detection';
import { DAY, type TimeRange } from '@sojourn/core/time';
import { type Row, sortableTime } from '@sojourn/store';
import { type StoredStay, stays } from '@sojourn/tracking';
import { holdsLikelyId } from '../deleted-visits.ts';
import { editedAround, type FoundTime, foundWithin } from '../found-times.ts';
import { deletedVisits, type VisitRecord, visitIdOf, visits } from '../tables.ts';
import { isInGap } from '../time-spent.ts';
import { timeOfVisit } from '../visits.ts';
import { ARRIVALS_DIFFER_MS, overlaps } from './entries.ts';
import type { Write } from './writes.ts';

/** The user's visits, stays and deleted visits around some time, as one transaction of an import changes them. */
export class JournalWindow {
  readonly #write: Write;
  readonly #visits = new Map<string, VisitRecord>();
  readonly #stays = new Map<string, StoredStay>();
  /** As they were read, so that changing one fails if the user has changed it since. */
  readonly #visitRows = new Map<string, Row<VisitRecord>>();
  readonly #stayRows = new Map<string, Row<StoredStay>>();
  readonly #deletedIds = new Set<string>();
  readonly #deletedTimes: TimeRange[] = [];
  #hasTimelessDeletion = false;

  private constructor(write: Write) {
    this.#write = write;
  }

  static async load(write: Write, range: TimeRange): Promise<JournalWindow> {
    const window = new JournalWindow(write);
    const { transaction, user } = write;
    const [from, to] = [range.from - ARRIVALS_DIFFER_MS, range.to + ARRIVALS_DIFFER_MS];
    const where = { arrivedAt: { lte: to }, endsAt: { gte: from }, origin: { ne: 'trial' } };
    for await (const rows of transaction.pages(visits, user.id, { where, orderBy: 'arrivedAt' })) {
      for (const row of rows) window.#visitRows.set(row.id, row);
    }
    for await (const rows of transaction.pages(visits, user.id, editedAround({ from, to }))) {
      for (const row of rows) window.#visitRows.set(row.id, row);
    }
    const during = { from: { lte: to }, to: { gte: from } };
    for await (const rows of transaction.pages(stays, user.id, { where: during, orderBy: 'to' })) {
      for (const row of rows) window.#stayRows.set(row.id, row);
    }
    for (const { id, value } of window.#visitRows.values()) window.#visits.set(id, value);
    for (const { id, value } of window.#stayRows.values())
      if (value.expiresAt > write.now) window.#stays.set(id, value);
    const deleted = { or: [{ to: null }, { from: { lte: to }, to: { gte: from } }] };
    for await (const rows of transaction.pages(deletedVisits, user.id, { where: deleted })) {
      for (const { id, value } of rows) {
        window.#deletedIds.add(id);
        if (value.from === undefined || value.to === undefined) window.#hasTimelessDeletion = true;
        else window.#deletedTimes.push({ from: value.from, to: value.to });
      }
    }
    return window;
  }

  /** The earliest first. */
  visitsDuring(range: TimeRange): VisitRecord[] {
    return [...this.#visits.values()]
      .filter((visit) => overlaps(timeOfVisit(visit, this.#write.now), range) && !isInGap(visit, range))
      .sort((a, b) => a.arrivedAt - b.arrivedAt);
  }

  foundDuring(range: TimeRange): FoundTime[] {
    return foundWithin([...this.#visits.values()], range).filter((time) => overlaps(time, range));
  }

  staysDuring(range: TimeRange): StoredStay[] {
    return [...this.#stays.values()].filter((stay) => overlaps(stay, range));
  }

  /** `others` are the visits that were found with it. */
  isDeletedTime(found: TimeRange, others?: TimeRange[]): boolean {
    return this.#deletedTimes.some((deleted) => isVisitAtTime(found, deleted, others));
  }

  wasDeletedWithoutTime(placeId: string, time: TimeRange): boolean {
    const { user } = this.#write;
    if (!this.#hasTimelessDeletion || time.from < user.createdAt - DAY) return false;
    return holdsLikelyId(this.#deletedIds, user.id, placeId, time);
  }

  isDeletedKey(key: string): boolean {
    return this.#deletedIds.has(visitIdOf(this.#write.user.id, key));
  }

  putVisit(visit: VisitRecord): Promise<void> {
    const { transaction, user } = this.#write;
    const row = this.#visitRows.get(visit.id);
    if (row) transaction.assume(visits, row);
    this.#visits.set(visit.id, visit);
    return transaction.put(visits, user.id, visit.id, visit);
  }

  /** A stay's id is its start, so one that starts with another moves on by a millisecond. */
  putStay(stay: StoredStay): Promise<void> {
    let { from } = stay;
    while (this.#stays.has(sortableTime(from))) from++;
    const stored = { ...stay, from, to: Math.max(from, stay.to) };
    this.#stays.set(sortableTime(from), stored);
    return this.#write.transaction.put(stays, this.#write.user.id, sortableTime(from), stored);
  }

  removeStay({ from }: StoredStay): Promise<void> {
    const { transaction, user } = this.#write;
    const row = this.#stayRows.get(sortableTime(from));
    if (row) transaction.assume(stays, row);
    this.#stays.delete(sortableTime(from));
    return transaction.remove(stays, user.id, sortableTime(from));
  }
}
