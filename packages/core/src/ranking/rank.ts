import type { Position } from '../geo/fix.ts';
import { areaSquareMetres, distanceMetres } from '../geo/geometry.ts';
import type { Venue } from '../geo/venue.ts';
import { DAY, type TimeRange } from '../time/time.ts';
import { type CategoryHabit, habitOf } from './categories.ts';
import { LONGEST_CLASS, lengthClassIn, lengthClassOf, timeLikeness } from './habits.ts';
import { isClosed, minuteOfWeek } from './opening-hours.ts';
import { metresToVenue } from './same-venue.ts';

/** From this probability on, a guess of one of the user's own venues may check them in. */
export const SURE = 0.9;

// Weights are in visits: 1 is one visit that the user has just made. docs/developing/venues.md has the model.
const SEARCH_METRES = 150;
const MOST_SEARCH_METRES = 500;
/** How far stays lie from their venue's position: the share of each kind, and its standard deviation in metres. */
const SCATTER = [
  [0.8, 20],
  [0.2, 50],
] as const;

// These were fitted by likelihood.
/** A visit this old counts for half. */
const HALF_WEIGHT_MS = 20 * DAY;
/** Going somewhere new, against going back, and how it grows with the venues tried nearby: all, and those of its kind. */
const NOVELTY = 0.26;
const TRIED_POWER = 1.5;
const TASTE_POWER = 0.25;
/** The share of a regular's visits that keep no usual hour, and the visits after which that hour is half known. */
const IRREGULAR_SHARE = 0.04;
const VISITS_TO_A_HABIT = 4.5;
/** An unlisted venue: anywhere within reach, and next door to a listed one. */
const UNLISTED_WEIGHT = 0.0003;
const NEXT_DOOR_ODDS = 0.03;

// These are judged, as the data holds no homes, outlines, opening hours or lengths of stay.
/** The odds against a guess that must not be sure. */
const DOUBT = 0.2;
/** No guess is sure from this far away. */
const FAR_METRES = 100;
const CLOSED_FIT = 0.05;
/** What a venue's fit lacks of this goes to "none of these". */
const POOR_FIT = 0.2;
/** An outline of more than this spreads its visitors more thinly than a point does. */
const POINT_SQUARE_METRES = 2500;
/** A building draws more newcomers than a shop does, up to about the size of a department store. */
const SHOP_SQUARE_METRES = 250;
const STORE_SQUARE_METRES = 10_000;

export interface UnnamedStay extends Position, TimeRange {
  /** It may yet last longer. */
  isUnderWay?: boolean;
  /** Metres, where the position is one fix and not a stay's centre. */
  accuracy?: number;
}

interface Tally {
  count: number;
  /** The mean of their starts. */
  time: number;
}

/** The user's visits to one venue that share a `slotOf`. */
export interface PastVisits extends Tally {
  slot: number;
}

/** The user's long stays at one spot that has no name, such as a home that they never set up. */
export interface Haunt extends Tally, Position {}

export interface Candidate extends Venue {
  past: PastVisits[];
}

export interface VenueGuess extends Omit<Venue, 'polygon' | 'openingHours'> {
  probability: number;
  /** Metres to its outline, or else to its position. */
  distance: number;
}

interface Placed {
  candidate: Candidate;
  distance: number;
  habit: CategoryHabit;
}

/** What all candidates are weighed against. */
interface Scene {
  stay: UnnamedStay;
  minute: number;
  /** How many venues are within reach. */
  crowd: number;
  /** Those of them that the user has been to. */
  tried: Placed[];
}

/** Beyond this, a venue has no chance worth a query. */
export function searchMetres({ accuracy = 0 }: UnnamedStay): number {
  return Math.min(MOST_SEARCH_METRES, SEARCH_METRES + accuracy);
}

/** About 1 at no distance. A fix's accuracy is one and a half standard deviations. */
function nearness(metres: number, { accuracy = 0 }: UnnamedStay): number {
  return SCATTER.reduce((sum, [share, deviation]) => {
    const variance = deviation ** 2 + (accuracy / 1.5) ** 2;
    return sum + ((share * SCATTER[0][1] ** 2) / variance) * Math.exp(-(metres ** 2) / variance / 2);
  }, 0);
}

function total<Item>(items: Item[], figureOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + figureOf(item), 0);
}

function recent({ count, time }: Tally, stay: UnnamedStay): number {
  return count / (1 + Math.abs(stay.from - time) / HALF_WEIGHT_MS);
}

/** Someone who has tried many venues here is likelier to try another, however many the catalogue lists. */
function noveltyOf(placed: Placed, { crowd, tried }: Scene): number {
  const alike = tried.filter((other) => other !== placed && other.habit === placed.habit);
  return (NOVELTY * (1 + tried.length) ** TRIED_POWER * (1 + alike.length) ** TASTE_POWER) / crowd;
}

/** How many visits to expect at this hour from someone who has been before. */
function returnsOf({ past }: Candidate, busyness: number, { stay, minute }: Scene): number {
  const count = total(past, (visits) => visits.count);
  const habitual = ((1 - IRREGULAR_SHARE) * count) / (count + VISITS_TO_A_HABIT);
  const likeness = (slot: number): number => timeLikeness(slot, Math.floor(minute / 60));
  return total(past, (some) => recent(some, stay) * ((1 - habitual) * busyness + habitual * likeness(some.slot)));
}

/** Up to 1. What the user has done there overrules the category and the opening hours, as for someone who works there. */
function fitOf({ past, openingHours }: Candidate, usual: number[], lengths: number[], minute: number): number {
  const precedent = (isLike: (slot: number) => boolean): number =>
    1 - 1 / (1 + total(past, ({ slot, count }) => (isLike(slot) ? count : 0)));
  const fits = lengths.map((length) =>
    Math.max(
      usual[length] ?? 0,
      precedent((slot) => lengthClassIn(slot) === length),
    ),
  );
  const wasThereThen = (slot: number): boolean => timeLikeness(slot, Math.floor(minute / 60)) > 1;
  const isShut = openingHours !== undefined && isClosed(openingHours, minute);
  return Math.max(...fits) * (isShut ? Math.max(CLOSED_FIT, precedent(wasThereThen)) : 1);
}

/** The candidate's weight, and what it adds to "none of these", for a stay of one of these classes of length. */
function weigh(placed: Placed, lengths: number[], scene: Scene): [number, number] {
  const { candidate, distance, habit } = placed;
  const { stay, minute } = scene;
  const { lat, lon, polygon, source } = candidate;
  const area = polygon ? areaSquareMetres({ lat, lon, polygon }) : 0;
  const draw = habit.isOpenAir ? 1 : Math.sqrt(1 + Math.min(area, STORE_SQUARE_METRES) / SHOP_SQUARE_METRES);
  const busyness = habit.hours[Math.floor(minute / 120) % 12] ?? 1;
  const fresh = noveltyOf(placed, scene) * busyness * draw;
  const again = returnsOf(candidate, busyness, scene);
  const ifFitting = ((fresh + again) * nearness(distance, stay)) / (1 + area / POINT_SQUARE_METRES) ** 0.25;
  const fit = fitOf(candidate, habit.lengths, lengths, minute);

  const { accuracy = 0 } = stay;
  const strangeness = fresh / (fresh + 10 * again);
  // A look-up's list is cut short, and a stay under way may yet be a night at a friend's.
  const unlisted = source === 'lookup' || stay.isUnderWay ? DOUBT : NEXT_DOOR_ODDS;
  const far = distance >= FAR_METRES + accuracy ? DOUBT : 0;
  const doubt = unlisted * strangeness + far + (accuracy / MOST_SEARCH_METRES) ** 2;
  return [ifFitting * fit, ifFitting * (fit * doubt + Math.max(0, POOR_FIT - fit))];
}

/** Likeliest first. The probabilities leave room for "none of these". */
export function rankVenues(
  stay: UnnamedStay,
  timeZone: string,
  candidates: Candidate[],
  haunts: Haunt[] = [],
): VenueGuess[] {
  const placed = candidates.map((candidate) => ({
    candidate,
    distance: metresToVenue(candidate, stay),
    habit: habitOf(candidate.category),
  }));
  const near = placed.filter(({ distance }) => distance <= searchMetres(stay));
  const crowd = Math.max(1, near.length);
  const tried = near.filter(({ candidate }) => candidate.past.length > 0);
  const scene = { stay, minute: minuteOfWeek(stay.from, timeZone), crowd, tried };
  const unlisted = UNLISTED_WEIGHT * (1 + tried.length) * Math.sqrt(crowd);

  function weighAll(lengths: number[]): { weights: number[]; sum: number } {
    const pairs = placed.map((one) => weigh(one, lengths, scene));
    const sum = unlisted + total(pairs, ([weight, doubt]) => weight + doubt);
    return { weights: pairs.map(([weight]) => weight), sum };
  }

  const shortest = lengthClassOf(stay.to - stay.from);
  const lengths = Array.from({ length: stay.isUnderWay ? LONGEST_CLASS - shortest + 1 : 1 }, (_, at) => shortest + at);
  const asItIs = weighAll(lengths);
  // Where this is one more stay at a haunt, it has the name that a long stay here would, which is mostly none.
  const atHaunt = total(haunts, (one) => recent(one, stay) * nearness(distanceMetres(one, stay), stay));
  const ifLong = atHaunt > UNLISTED_WEIGHT ? weighAll([LONGEST_CLASS]) : asItIs;
  return placed
    .map(({ candidate: { past, polygon, openingHours, ...venue }, distance }, at) => {
      const weight = (asItIs.weights[at] ?? 0) + (atHaunt * (ifLong.weights[at] ?? 0)) / ifLong.sum;
      return { ...venue, distance, probability: weight / (asItIs.sum + atHaunt) };
    })
    .sort((a, b) => b.probability - a.probability || a.distance - b.distance);
}
