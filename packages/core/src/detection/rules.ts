import Flatbush from 'flatbush';
import type { Fix, Position } from '../geo/fix.ts';
import { areaSquareMetres, wrapDegrees } from '../geo/geometry.ts';
import type { Place } from '../geo/place.ts';
import { mergeRanges, touchesMerged } from '../time/ranges.ts';
import { DAY, SECOND, type TimeRange } from '../time/time.ts';
import type { PlaceList } from './place-list.ts';
import { boxOf, byRank } from './reach.ts';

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
  /** In the order that they win an overlap: private ones, then from the smallest. Empty for a person. */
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
  /** Set only for one of an application's people, whose places are their group's. */
  readonly listed?: Listed;
}

interface Listed {
  list: Pick<PlaceList, 'get' | 'near' | 'longestCooldown'>;
  /** The person's tags, as tags are compared. */
  tagKeys: readonly string[];
  /** Whether the fixes being decided were found uneventful before, under the places of that time. */
  areJournaled?: boolean;
}

interface PlaceIndex {
  byId: Map<string, Place>;
  /** An R-tree of the places' bounding boxes, by rank. */
  tree: Flatbush;
}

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
    .map((place) => ({ place, area: areaSquareMetres(place) }))
    .sort(byRank)
    .map(({ place }) => place);
  const boxes = new Array<number>(ranked.length * 2);
  ranked.forEach((place, rank) => {
    [boxes[rank * 2], boxes[rank * 2 + 1]] = boxOf(place);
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
  if (rules.listed) return rules.listed.list.near(position, rules.listed.tagKeys);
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
  if (rules.listed) return rules.listed.list.get(id, rules.listed.tagKeys);
  return rules.index ? rules.index.byId.get(id) : rules.places.find((place) => place.id === id);
}

export function isForGroup({ sharedSince }: Rules): boolean {
  return sharedSince !== undefined;
}

export function longestCooldownMs({ places, listed }: Rules): number {
  return (
    places.reduce((longest, { cooldown }) => Math.max(longest, cooldown), listed?.list.longestCooldown ?? 0) * SECOND
  );
}

/** The rules for deciding journaled fixes again. A user's are written to their track before any of their places changes. */
export function forJournaledFixes(rules: Rules): Rules {
  return rules.listed ? { ...rules, listed: { ...rules.listed, areJournaled: true } } : rules;
}

/** Whether a journaled fix was first decided before this place changed, and so must not start or end a visit there. */
export function predates({ listed }: Rules, { received }: Fix, { changedAt = 0 }: Place): boolean {
  return listed?.areJournaled === true && received < changedAt;
}

/** The strictest pause that touches any moment from `from` to `to`. */
export function pauseDuring(rules: Rules, from: number, to: number): Pick<Pause, 'record'> | undefined {
  return touchesMerged(rules.paused, from, to) ? { record: !touchesMerged(rules.unrecorded, from, to) } : undefined;
}
