import { distanceMetres, type Place, type Position, reachMetres } from '@sojourn/core/geo';
import { REGION_SLOTS, type Region } from '@sojourn/sources/push/owntracks-regions';

/** Phones miss the crossing of a smaller circle. The decision still goes by the place's own shape. */
const MIN_RADIUS_METRES = 100;
/** Among close places, a phone would otherwise be sent new regions at every step. */
const MIN_SLACK_METRES = 100;

export interface RegionChoice {
  /** The place in each slot; null where the slot must be emptied. */
  slots: (string | null)[];
  regions: (Region | null)[];
  /** How far the phone can move before the choice needs making again. Infinite where every place has a slot. */
  slackMetres: number;
}

function regionOf(place: Place): Region {
  return {
    name: place.name,
    lat: place.lat,
    lon: place.lon,
    radius: Math.max(MIN_RADIUS_METRES, reachMetres(place)),
  };
}

/**
 * Fills the slots that the user's own regions leave with the nearest places. A place keeps the slot that it has, since
 * a phone reports entering a region that changes. A private place is never sent: nothing needs to wake there.
 */
export function chooseRegions(
  places: Place[],
  position: Position,
  { slots: before, ownRegions }: { slots: (string | null)[]; ownRegions: number },
): RegionChoice {
  const room = Math.max(0, REGION_SLOTS - ownRegions);
  const ranked = places
    .filter(({ mode }) => mode !== 'private')
    .map((place) => ({ place, metres: Math.max(0, distanceMetres(place, position) - reachMetres(place)) }))
    .sort((a, b) => a.metres - b.metres);
  const chosen = new Map(ranked.slice(0, room).map(({ place }) => [place.id, place]));
  const newcomers = [...chosen.keys()].filter((id) => !before.includes(id));
  const refilled = before.map((id) => (id !== null && chosen.has(id) ? id : (newcomers.shift() ?? null)));
  const slots = [...refilled, ...newcomers];
  const nearestLeftOut = ranked[room]?.metres ?? Number.POSITIVE_INFINITY;
  return {
    slots,
    regions: slots.map((id) => {
      const place = id === null ? undefined : chosen.get(id);
      return place ? regionOf(place) : null;
    }),
    slackMetres: Math.max(MIN_SLACK_METRES, nearestLeftOut / 3),
  };
}
