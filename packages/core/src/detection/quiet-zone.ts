import { isUsablePosition, type Position } from '../geo/fix.ts';
import { distanceMetres, METRES_PER_DEGREE, metresOutside, metresPerDegreeEast, wrapDegrees } from '../geo/geometry.ts';
import { MINUTE } from '../time/time.ts';
import type { KeptFix } from './decision.ts';
import { accuracyOf, SHARP_METRES } from './motion.ts';
import { markerOf, STILL_HIDDEN_METRES, surroundsPrivate } from './privacy.ts';
import { boxOf, placeById, placesNear, type Rules } from './rules.ts';
import { type Spot, type TrackState, trackOf } from './state.ts';
import { visitedPlace } from './visits.ts';

/** A circle in which one device's next fixes can neither start nor end a visit, nor set a timer. */
export interface QuietZone extends Position {
  metres: number;
  device: string;
  /** It covers only fixes taken after this. */
  after: number;
  /** Every fix in it is masked. Otherwise none is. */
  hidden: boolean;
}

type Circle = Pick<QuietZone, 'lat' | 'lon' | 'metres'>;

/** With a sharp fix's error, this stays within the distance at which places count as near. */
const WIDEST_AT_REST_METRES = 90;
/** So that the map is never far behind a traveller. */
const WIDEST_UNDER_WAY_METRES = 5000;
/** Covers rounding, and the flat Earth of short distances. */
const MARGIN_METRES = 2;
/** Well short of the lead at which a fix is taken to be from the future. */
const MOST_LEAD_MS = MINUTE;

function circleAtRest({ visits }: TrackState, rules: Rules, spot: Spot): Circle | undefined {
  let metres = WIDEST_AT_REST_METRES;
  let visitsHere = 0;
  for (const place of placesNear(rules, spot)) {
    const outside = metresOutside(place, spot);
    const isVisited = visits.some(({ placeId }) => placeId === place.id);
    if (isVisited) visitsHere++;
    const room = place.mode === 'private' ? outside - SHARP_METRES : isVisited ? -outside : outside;
    metres = Math.min(metres, room - MARGIN_METRES);
  }
  return visitsHere === visits.length ? { lat: spot.lat, lon: spot.lon, metres } : undefined;
}

/** It reaches up to the nearest place's box, so that the approach is followed fix by fix. */
function circleUnderWay({ visits }: TrackState, rules: Rules, { lat, lon }: Spot): Circle | undefined {
  if (visits.length > 0 || rules.known) return undefined;
  const metresEast = metresPerDegreeEast(Math.min(90, Math.abs(lat) + WIDEST_UNDER_WAY_METRES / METRES_PER_DEGREE));
  let metres = WIDEST_UNDER_WAY_METRES;
  for (let rank = 0; rank < rules.places.length; rank++) {
    const box = boxOf(rules, rank);
    const north = (Math.abs(lat - box.lat) - box.height) * METRES_PER_DEGREE;
    const east = (Math.abs(wrapDegrees(lon - box.lon)) - box.width) * metresEast;
    metres = Math.min(metres, Math.max(north, east));
  }
  return { lat, lon, metres };
}

/** Any private place would be right, but further fixes are likely to lie in one that is near `seenAt`. */
function circleOutOfSight({ visits }: TrackState, rules: Rules, seenAt: Position | undefined): Circle | undefined {
  const carriesOn = visits.every((visit) => {
    const place = visitedPlace(rules, visit);
    return place !== undefined && surroundsPrivate(rules, place);
  });
  const place = (seenAt ? placesNear(rules, seenAt) : rules.places)[0];
  if (!carriesOn || place?.mode !== 'private') return undefined;
  return { lat: place.lat, lon: place.lon, metres: STILL_HIDDEN_METRES - MARGIN_METRES - metresOutside(place, place) };
}

/** Undefined while a visit may be about to start or end. `seenAt` is the last fix before masking, where that is at hand. */
export function quietZone(state: TrackState, rules: Rules, seenAt?: Position): QuietZone | undefined {
  const { spot, visits } = state;
  const track = trackOf(state, state.followed);
  if (!track || track.suspect || state.late || state.future) return undefined;
  if (visits.some(({ placeId, dwell, away }) => dwell || away || placeById(rules, placeId)?.mode === 'private'))
    return undefined;
  const hidden = track.hidden === true;
  const circle = hidden
    ? circleOutOfSight(state, rules, seenAt)
    : spot && (spot.gait === 'resting' ? circleAtRest : circleUnderWay)(state, rules, spot);
  if (!circle || circle.metres <= 0) return undefined;
  let after = Math.max(track.time, rules.unrecorded.at(-1)?.to ?? 0);
  for (const { to } of state.erased ?? []) after = Math.max(after, to);
  return { lat: circle.lat, lon: circle.lon, metres: circle.metres, device: track.id, after, hidden };
}

/** The fix as history will keep it, or undefined if it must be decided at once. */
export function keptIn(zone: QuietZone, fix: KeptFix): KeptFix | undefined {
  const { device, time, received } = fix;
  if (device !== zone.device || time <= zone.after || time > received + MOST_LEAD_MS) return undefined;
  if (fix.private || fix.hint || accuracyOf(fix) > SHARP_METRES || !isUsablePosition(fix)) return undefined;
  if (distanceMetres(zone, fix) > zone.metres) return undefined;
  return zone.hidden ? markerOf(fix) : fix;
}
