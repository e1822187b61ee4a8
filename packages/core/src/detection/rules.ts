import Flatbush from 'flatbush';
import type { Position } from '../geo/fix.ts';
import { areaSquareMetres, METRES_PER_DEGREE, metresPerDegreeEast, reachMetres, wrapDegrees } from '../geo/geometry.ts';
import type { Place } from '../geo/place.ts';
import { mergeRanges, touchesMerged } from '../time/ranges.ts';
import { DAY, SECOND, type TimeRange } from '../time/time.ts';

/** Past pauses stay in the list, so that a late upload from one is never delivered. */
export interface Pause {
  from: number;
  /** Null until resumed. */
  to: number | null;
  /** Whether fixes and visits are still recorded. */
  record: boolean;
}

/** A user's places and pauses, indexed for matching. */
export interface Rules {
  /** In the order that they win an overlap: private ones, then from the smallest. */
  readonly places: readonly Place[];
  /** The times of all pauses, and of those without recording, merged for searching. */
  readonly paused: readonly TimeRange[];
  readonly unrecorded: readonly TimeRange[];
  /** How long fixes are kept, and so how far back a late one can be decided. */
  readonly historyMs: number;
  /** Whether a stay under way brings a decision, which takes a timer. */
  readonly announcesStays: boolean;
  /** Half the height and half the width, in degrees, of each place's bounding box. */
  readonly boxes: readonly number[];
  /** Only where there are too many places to scan. */
  readonly index: PlaceIndex | undefined;
  /** The rules of each group with which the user shares a place, by its id. Absent if there is none. */
  readonly groups?: ReadonlyMap<string, Rules>;
  /** Set only in a group's rules: when the earliest of the member's agreements was made. */
  readonly sharedSince?: number;
}

interface PlaceIndex {
  byId: Map<string, Place>;
  /** An R-tree of the places' bounding boxes, by rank. */
  tree: Flatbush;
}

/** Beyond this distance from its edge, a position has no bearing on a place. */
export const NEAR_METRES = 200;
const MOST_PLACES_TO_SCAN = 16;
const NO_PLACES: readonly Place[] = [];
const NO_RANGES: readonly TimeRange[] = [];

export function indexPauses(pauses: readonly Pause[]): Pick<Rules, 'paused' | 'unrecorded'> {
  const timesOf = (some: readonly Pause[]): readonly TimeRange[] =>
    some.length === 0 ? NO_RANGES : mergeRanges(some.map(({ from, to }) => ({ from, to: to ?? Infinity })));
  return { paused: timesOf(pauses), unrecorded: timesOf(pauses.filter(({ record }) => !record)) };
}

export function makeRules(places: Place[], pauses: Pause[], historyDays = 0, announcesStays = false): Rules {
  const ranked = places
    .map((place) => ({ place, open: Number(place.mode !== 'private'), area: areaSquareMetres(place) }))
    .sort((a, b) => a.open - b.open || a.area - b.area || (a.place.id < b.place.id ? -1 : 1))
    .map(({ place }) => place);
  const boxes = new Array<number>(ranked.length * 2);
  ranked.forEach((place, rank) => {
    const metres = reachMetres(place) + NEAR_METRES;
    const height = metres / METRES_PER_DEGREE;
    boxes[rank * 2] = height;
    boxes[rank * 2 + 1] = Math.min(180, metres / metresPerDegreeEast(Math.min(90, Math.abs(place.lat) + height)));
  });
  return {
    places: ranked,
    ...indexPauses(pauses),
    historyMs: historyDays * DAY,
    announcesStays,
    boxes,
    index: ranked.length > MOST_PLACES_TO_SCAN ? index(ranked, boxes) : undefined,
  };
}

function index(places: Place[], boxes: number[]): PlaceIndex {
  const tree = new Flatbush(places.length);
  places.forEach(({ lat, lon }, rank) => {
    const [height = 0, width = 0] = boxes.slice(rank * 2, rank * 2 + 2);
    // The tree is flat, so a box that crosses the antimeridian is entered at every longitude. `inBox` narrows it again.
    const [west, east] = Math.abs(lon) + width < 180 ? [lon - width, lon + width] : [-180, 180];
    tree.add(west, lat - height, east, lat + height);
  });
  tree.finish();
  return { byId: new Map(places.map((place) => [place.id, place])), tree };
}

function inBox({ places, boxes }: Rules, rank: number, { lat, lon }: Position): boolean {
  const place = places[rank] as Place;
  return (
    Math.abs(lat - place.lat) <= (boxes[rank * 2] as number) &&
    Math.abs(wrapDegrees(lon - place.lon)) <= (boxes[rank * 2 + 1] as number)
  );
}

/** The places whose bounding box holds the position, in the order that they win an overlap. */
export function placesNear(rules: Rules, position: Position): readonly Place[] {
  let ranks: number[] = [];
  if (rules.index) {
    const [lat, lon] = [position.lat, wrapDegrees(position.lon)];
    ranks = rules.index.tree.search(lon, lat, lon, lat, (rank) => inBox(rules, rank, position));
    if (ranks.length > 1) ranks.sort((a, b) => a - b);
  } else {
    for (let rank = 0; rank < rules.places.length; rank++) if (inBox(rules, rank, position)) ranks.push(rank);
  }
  return ranks.length === 0 ? NO_PLACES : ranks.map((rank) => rules.places[rank] as Place);
}

export function placeById(rules: Rules, id: string): Place | undefined {
  return rules.index ? rules.index.byId.get(id) : rules.places.find((place) => place.id === id);
}

export function isForGroup({ sharedSince }: Rules): boolean {
  return sharedSince !== undefined;
}

export function longestCooldownMs({ places }: Rules): number {
  return places.reduce((longest, { cooldown }) => Math.max(longest, cooldown), 0) * SECOND;
}

/** The strictest pause that touches any moment from `from` to `to`. */
export function pauseDuring(rules: Rules, from: number, to: number): Pick<Pause, 'record'> | undefined {
  return touchesMerged(rules.paused, from, to) ? { record: !touchesMerged(rules.unrecorded, from, to) } : undefined;
}
