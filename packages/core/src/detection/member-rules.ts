import { shapesOverlap } from '../geo/overlap.ts';
import type { Place } from '../geo/place.ts';
import { makeRules, type Pause, placeById, type Rules } from './rules.ts';

type Copy = Place & Required<Pick<Place, 'shared'>>;

/** The copies at which the member's own visits are found: each stay must give one visit, whoever else has a place there. */
function unshadowed(copies: Copy[], own: Place[]): Place[] {
  const used: Place[] = [];
  for (const copy of copies.toSorted((a, b) => a.shared.since - b.shared.since || (a.id < b.id ? -1 : 1))) {
    const shadows = (other: Place): boolean =>
      other.mode !== 'private' && other.shared?.groupId !== copy.shared.groupId && shapesOverlap(other, copy);
    if (!own.some(shadows) && !used.some(shadows)) used.push(copy);
  }
  return used;
}

/** As `makeRules`, for places that may include copies of groups' places. Each such group gets rules of its own. */
export function makeMemberRules(places: Place[], pauses: Pause[], historyDays = 0, announcesStays = false): Rules {
  const copies = places.filter((place): place is Copy => place.shared !== undefined);
  if (copies.length === 0) return makeRules(places, pauses, historyDays, announcesStays);
  const own = places.filter(({ shared }) => !shared);
  const hidden = own.filter(({ mode }) => mode === 'private');
  const unrecorded = pauses.map((pause) => ({ ...pause, record: false }));
  const groups = new Map<string, Rules>();
  for (const groupId of new Set(copies.map(({ shared }) => shared.groupId))) {
    const agreed = copies.filter(({ shared }) => shared.groupId === groupId);
    const judged = [...hidden, ...agreed.map((copy): Place => ({ ...copy, mode: 'auto' }))];
    const sharedSince = Math.min(...agreed.map(({ shared }) => shared.since));
    groups.set(groupId, { ...makeRules(judged, unrecorded, historyDays), sharedSince });
  }
  return { ...makeRules([...own, ...unshadowed(copies, own)], pauses, historyDays, announcesStays), groups };
}

/** A group's place that the user shares, even where another place takes their own visits there. */
export function sharedPlaceById({ groups }: Rules, id: string): Place | undefined {
  return [...(groups?.values() ?? [])].map((rules) => placeById(rules, id)).find((place) => place?.shared);
}
