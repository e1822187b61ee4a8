import type { User } from '@sojourn/accounts';
import { isVisitAtTime, placeById, placeTimeId, type Rules } from '@sojourn/core/detection';
import { metresOutside } from '@sojourn/core/geo';
import { DAY, MINUTE, SECOND, type TimeRange } from '@sojourn/core/time';
import type { StoreAndClock } from '@sojourn/platform';
import type { Clock } from '@sojourn/runtime/clock';
import { deletedVisits, type VisitRecord, visitIdOf, visits } from '../tables.ts';
import { timeOfVisit } from '../visits.ts';

/** How much two records of the same stay may differ at either end. */
const SLACK_MS = 5 * MINUTE;
/** How far apart two phones can put the start of one stay. */
const ARRIVALS_DIFFER_MS = 20 * MINUTE;
/** Bounds the index where a visit was left open, or corrected to last for years. */
const MOST_DAYS_INDEXED = 366;

interface Span extends TimeRange {
  place: VisitRecord['place'];
  /** The user corrected the visit to another place, so it matches any place at that time. */
  moved: boolean;
}

function* daysOf({ from, to }: TimeRange): Generator<number> {
  const first = Math.floor(from / DAY);
  for (let day = first; day * DAY <= to && day < first + MOST_DAYS_INDEXED; day++) yield day;
}

class RangesByDay<Range extends TimeRange> {
  readonly #byDay = new Map<number, Range[]>();

  add(range: Range): void {
    for (const day of daysOf(range)) {
      const ranges = this.#byDay.get(day);
      if (ranges) ranges.push(range);
      else this.#byDay.set(day, [range]);
    }
  }

  overlapping(range: TimeRange): Range[] {
    const nearby = [...daysOf(range)].flatMap((day) => this.#byDay.get(day) ?? []);
    return nearby.filter(({ from, to }) => from <= range.to && to >= range.from);
  }
}

/** The user's existing and deleted visits, which an import must not duplicate or recreate. */
export class KnownVisits {
  readonly #user: User;
  readonly #clock: Clock;
  readonly #existing = new RangesByDay<Span>();
  readonly #deletedTimes = new RangesByDay<TimeRange>();
  readonly #deletedIds = new Set<string>();
  #hasTimelessDeletion = false;

  private constructor(user: User, clock: Clock) {
    this.#clock = clock;
    this.#user = user;
  }

  static async load({ store, clock }: StoreAndClock, user: User): Promise<KnownVisits> {
    const known = new KnownVisits(user, clock);
    for await (const rows of store.pages(visits, user.id, { where: { origin: { ne: 'trial' } } })) {
      for (const { value } of rows) known.#add(value);
    }
    for await (const rows of store.pages(deletedVisits, user.id)) {
      for (const { id, from, to } of rows.map(({ value }) => value)) {
        known.#deletedIds.add(id);
        if (from === undefined || to === undefined) known.#hasTimelessDeletion = true;
        else known.#deletedTimes.add({ from, to });
      }
    }
    return known;
  }

  covers(visit: VisitRecord, rules: Rules): boolean {
    const shape = placeById(rules, visit.place.id);
    const isHere = (span: Span): boolean => {
      if (span.moved || span.place.id === visit.place.id) return true;
      // A place that was deleted and made again has another id.
      return shape !== undefined && !placeById(rules, span.place.id) && metresOutside(shape, span.place) <= 0;
    };
    return this.#existing.overlapping(timeOfVisit(visit, this.#clock.now())).some(isHere);
  }

  /** `others` are the visits that were found with it. */
  isDeletedTime(found: TimeRange, others?: TimeRange[]): boolean {
    return this.#deletedTimes.overlapping(found).some((deleted) => isVisitAtTime(found, deleted, others));
  }

  wasDeleted(visit: VisitRecord, decidedKey: string, others: TimeRange[]): boolean {
    if (this.#deletedIds.has(visit.id) || this.#isDeletedKey(decidedKey)) return true;
    return this.isDeletedTime(timeOfVisit(visit, this.#clock.now()), others) || this.#wasDeletedWithoutTime(visit);
  }

  #isDeletedKey(key: string): boolean {
    return this.#deletedIds.has(visitIdOf(this.#user.id, key));
  }

  /** A tombstone without times has only an id, derived from the place and first fix. So each likely second is tried. */
  #wasDeletedWithoutTime({ place, arrivedAt, leftAt }: VisitRecord): boolean {
    if (!this.#hasTimelessDeletion || arrivedAt < this.#user.createdAt - DAY) return false;
    const last = Math.min(leftAt ?? arrivedAt, arrivedAt + ARRIVALS_DIFFER_MS);
    for (let time = Math.floor((arrivedAt - ARRIVALS_DIFFER_MS) / SECOND) * SECOND; time <= last; time += SECOND) {
      if (this.#isDeletedKey(placeTimeId(place.id, time))) return true;
    }
    return false;
  }

  #add(visit: VisitRecord): void {
    const { from, to } = timeOfVisit(visit, this.#clock.now());
    const moved = visit.corrected?.includes('place') === true;
    this.#existing.add({ place: visit.place, from: from - SLACK_MS, to: to + SLACK_MS, moved });
  }
}
