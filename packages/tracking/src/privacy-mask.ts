import { type User, users } from '@sojourn/accounts';
import type { KeptFix } from '@sojourn/core/detection';
import {
  accuracyOf,
  initialState,
  isCoarseFixAtRest,
  isOffRecord,
  isPrivateStay,
  makeRules,
  markerOf,
  masked,
  placeById,
  type Rules,
  SHARP_METRES,
  type TrackState,
} from '@sojourn/core/detection';
import { METRES_PER_DEGREE, type Position, reachMetres } from '@sojourn/core/geo';
import { places } from '@sojourn/places';
import { rethrowOutage } from '@sojourn/runtime/errors';
import type { AnyTable, Reader } from '@sojourn/store';
import { type DeadLetter, deadLetters } from './dead-letters/tables.ts';
import { packFix, unpackFix } from './history/packed-fix.ts';
import { dismissedSpots, nearMisses, stays } from './history/tables.ts';
import type { QueuedInput } from './inputs.ts';
import { parseInputs } from './parse-inputs.ts';
import { storedTrack } from './tracks.ts';

/** More than the distance from a private place's edge at which anything is hidden. */
const MARGIN_METRES = 1000;
const STAY_TABLES = new Set<AnyTable>([stays, nearMisses, dismissedSpots]);

/**
 * What one user's private places hide today. Stored history may be older than such a place, and queued fixes have not
 * been masked at all, so whatever shows, exports or copies them passes them through this.
 */
export class PrivacyMask {
  readonly user: User;
  /** Rules made from the user's private places only. */
  readonly rules: Rules;
  readonly #state: TrackState;

  private constructor(user: User, rules: Rules, state: TrackState) {
    this.user = user;
    this.rules = rules;
    this.#state = state;
  }

  static async load(store: Reader, user: User): Promise<PrivacyMask> {
    const [all, track] = await Promise.all([store.all(places, user.id), storedTrack(store, user.id)]);
    const hidden = all.filter(({ mode }) => mode === 'private');
    return new PrivacyMask(user, makeRules(hidden, user.pauses), track?.state ?? initialState());
  }

  /** For stored stays and visits alone, and not in a transaction. Of the user's places, it reads only the private ones. */
  static async forQueries(store: Reader, user: User): Promise<PrivacyMask> {
    const hidden = (await store.list(places, user.id, { where: { mode: 'private' } })).map(({ value }) => value);
    return new PrivacyMask(user, makeRules(hidden, user.pauses), initialState());
  }

  /** Undefined for a user who is deleted, or whose rows are damaged. Nothing of theirs may then be shown. */
  static async find(store: Reader, userId: string): Promise<PrivacyMask | undefined> {
    try {
      const user = await store.get(users, userId, userId);
      return user && (await PrivacyMask.load(store, user));
    } catch (error) {
      rethrowOutage(error);
      return undefined;
    }
  }

  /**
   * Returns a function that masks fixes given in order. As in detection, a hidden device stays hidden a little further
   * out.
   */
  forFixes(hiddenDevices: string[] = []): (fix: KeptFix) => KeptFix {
    const hidden = new Set(hiddenDevices);
    return (fix) => {
      const shown = masked(this.rules, fix, hidden.has(fix.device));
      if (shown.private) hidden.add(fix.device);
      else if (accuracyOf(shown) <= SHARP_METRES) hidden.delete(fix.device);
      return shown;
    };
  }

  /** For a stay, a near miss, a suggestion or a venue. */
  hidesStay(stay: Position & { placeId?: string }): boolean {
    return (stay.placeId !== undefined && this.hidesPlace(stay.placeId)) || isPrivateStay(this.rules, stay);
  }

  /** A visit to a venue hides as the stay would. One to a place that the user drew stays until they erase it. */
  hidesVisit({ place, spot }: { place: Position & { kind?: 'venue' }; spot?: Position }): boolean {
    return place.kind === 'venue' && (this.hidesStay(place) || (spot !== undefined && this.hidesStay(spot)));
  }

  /** Nothing outside these latitudes is hidden, so a query can narrow what must be tested. Undefined if nothing is. */
  latitudes(): { gte: number; lte: number } | undefined {
    if (this.rules.places.length === 0) return undefined;
    const edges = this.rules.places.flatMap((place) =>
      [-1, 1].map((side) => place.lat + (side * (reachMetres(place) + MARGIN_METRES)) / METRES_PER_DEGREE),
    );
    return { gte: Math.min(...edges), lte: Math.max(...edges) };
  }

  hidesPlace(placeId: string): boolean {
    return placeById(this.rules, placeId) !== undefined;
  }

  /** Masks queued inputs. They lead to the same decisions, and hold no position that history may not store. */
  inputs(inputs: QueuedInput[]): QueuedInput[] {
    const mask = this.forFixes(this.#state.devices.flatMap(({ id, hidden }) => (hidden ? [id] : [])));
    return inputs.flatMap(([userId, input]): QueuedInput[] => {
      if (!Array.isArray(input)) {
        const isPrivateTrial = input.kind === 'trial' && input.fixes.some((fix) => mask(unpackFix(fix)).private);
        return isPrivateTrial ? [] : [[userId, input]];
      }
      const fix = unpackFix(input);
      const shown = isOffRecord(this.#state, this.rules, fix.time) ? markerOf(fix) : mask(fix);
      if (fix.private || !shown.private) return [[userId, input]];
      return isCoarseFixAtRest(this.#state, fix) ? [] : [[userId, packFix(shown)]];
    });
  }

  letter(letter: DeadLetter): DeadLetter {
    const inputs = letter.queue === 'inputs' && letter.body !== null ? parseInputs(letter.body) : undefined;
    return inputs ? { ...letter, body: JSON.stringify(this.inputs(inputs)) } : letter;
  }

  /** A stored value as it may be shown, if at all. */
  row(table: AnyTable, value: unknown): unknown {
    if (table === deadLetters) return this.letter(value as DeadLetter);
    return STAY_TABLES.has(table) && this.hidesStay(value as Position) ? undefined : value;
  }
}
