import { metresOutside } from '@sojourn/core/geometry';
import { derivedId } from '@sojourn/core/ids';
import { placeById, type Rules } from '@sojourn/core/rules';
import { DAY, MINUTE, SECOND, type TimeRange } from '@sojourn/core/time';
import type { Store } from '@sojourn/store/store';
import type { User } from '../users/tables.ts';
import { isStanding, type VisitRecord, visitIdOf, visits } from '../visits/tables.ts';

/** Two records of one stay differ by this much at their ends. */
const SLACK_MS = 5 * MINUTE;
/** How far apart two phones can put the start of one stay. */
const ARRIVALS_DIFFER_MS = 20 * MINUTE;
/** Bounds the index where a visit was left open, or corrected to last for years. */
const MOST_DAYS_INDEXED = 366;

interface Span extends TimeRange {
  place: VisitRecord['place'];
  /** The user says that they were here, and not where the fixes put them. */
  moved: boolean;
}

function* daysOf({ from, to }: TimeRange): Generator<number> {
  const first = Math.floor(from / DAY);
  for (let day = first; day * DAY <= to && day < first + MOST_DAYS_INDEXED; day++) yield day;
}

/** The visits that a user had before an import, which it must not double or bring back. */
export class KnownVisits {
  readonly #user: User;
  readonly #byDay = new Map<number, Span[]>();
  readonly #deleted = new Set<string>();

  private constructor(user: User) {
    this.#user = user;
  }

  static async load(store: Store, user: User): Promise<KnownVisits> {
    const known = new KnownVisits(user);
    for await (const rows of store.pages(visits, user.id)) {
      for (const { value } of rows) {
        if (!isStanding(value)) known.#deleted.add(value.id);
        else if (value.origin !== 'trial') known.#add(value);
      }
    }
    return known;
  }

  covers({ place, arrivedAt, leftAt }: VisitRecord, rules: Rules): boolean {
    const range = { from: arrivedAt, to: leftAt ?? arrivedAt };
    const shape = placeById(rules, place.id);
    const isHere = (span: Span): boolean => {
      if (span.moved || span.place.id === place.id) return true;
      // A place that was deleted and made again has another id.
      return shape !== undefined && !placeById(rules, span.place.id) && metresOutside(shape, span.place) <= 0;
    };
    return [...daysOf(range)].some((day) =>
      this.#byDay.get(day)?.some((span) => span.from <= range.to && span.to >= range.from && isHere(span)),
    );
  }

  /** A deleted visit keeps only its id, which comes from its place and first fix. So each likely second is tried. */
  wasDeleted({ id, place, arrivedAt, leftAt }: VisitRecord, decidedKey: string): boolean {
    if (this.#deleted.size === 0) return false;
    const { id: userId, createdAt } = this.#user;
    if (this.#deleted.has(id) || this.#deleted.has(visitIdOf(userId, decidedKey))) return true;
    if (arrivedAt < createdAt - DAY) return false;
    const last = Math.min(leftAt ?? arrivedAt, arrivedAt + ARRIVALS_DIFFER_MS);
    for (let time = Math.floor((arrivedAt - ARRIVALS_DIFFER_MS) / SECOND) * SECOND; time <= last; time += SECOND) {
      if (this.#deleted.has(visitIdOf(userId, derivedId(place.id, time)))) return true;
    }
    return false;
  }

  #add({ place, arrivedAt, leftAt, origin, corrected }: VisitRecord): void {
    const to = leftAt ?? (origin === 'detected' ? Date.now() : arrivedAt + ARRIVALS_DIFFER_MS);
    const span = { place, from: arrivedAt - SLACK_MS, to: to + SLACK_MS, moved: corrected?.includes('place') === true };
    for (const day of daysOf(span)) {
      const spans = this.#byDay.get(day);
      if (spans) spans.push(span);
      else this.#byDay.set(day, [span]);
    }
  }
}
