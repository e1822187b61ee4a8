import type { Fix, Position } from '../geo/fix.ts';
import { metresOutside, reachMetres } from '../geo/geometry.ts';
import type { Place } from '../geo/place.ts';
import type { KeptFix, PrivateMarker } from './decision.ts';
import { accuracyOf, SHARP_METRES } from './motion.ts';
import { NEAR_METRES } from './reach.ts';
import { placesNear, type Rules } from './rules.ts';
import type { Tracking } from './state.ts';

/** However sharp a fix claims to be, one this close to a private place gives it away. */
const MIN_MASK_METRES = 25;
/** Someone already in a private place stays hidden for this much further, so that drift never shows them. */
const DRIFT_METRES = 50;

/** A stay's centre is an average, so it points at a private place from further off than one fix does. */
const STAY_METRES = 100;
/** A place this many times as wide as a private one inside it surrounds that place, rather than being next to it. */
export const SURROUNDINGS_RATIO = 4;

function isNearPrivate(rules: Rules, position: Position, metres: number): boolean {
  // Private places sort first, so this means that the user has none.
  if (rules.places[0]?.mode !== 'private') return false;
  return placesNear(rules, position).some(
    (place) => place.mode === 'private' && metresOutside(place, position) <= metres,
  );
}

/** Whether a stay, near miss or suggestion at this position must not show. */
export function isPrivateStay(rules: Rules, position: Position): boolean {
  return isNearPrivate(rules, position, STAY_METRES);
}

export function shouldMask(rules: Rules, position: Position, accuracy: number, wasHidden: boolean): boolean {
  const metres = Math.max(MIN_MASK_METRES, accuracy) + (wasHidden ? DRIFT_METRES : 0);
  return isNearPrivate(rules, position, Math.min(NEAR_METRES, metres));
}

export function markerOf({ device, time, received }: KeptFix): PrivateMarker {
  return { private: true, device, time, received };
}

/** The fix itself, or a marker with no position if it is in or near a private place. */
export function masked(rules: Rules, fix: KeptFix, wasHidden: boolean): KeptFix {
  if (fix.private || !shouldMask(rules, fix, accuracyOf(fix), wasHidden)) return fix;
  return markerOf(fix);
}

/**
 * Whether a fix near a private place is a coarse one from a device that is lying still. The caller drops it: its marker
 * would not show how coarse it was, and could end a real visit down the street.
 */
export function isCoarseFixAtRest({ followed, spot }: Tracking, fix: Fix): boolean {
  return (
    accuracyOf(fix) > SHARP_METRES && (fix.device !== followed ? followed !== undefined : spot?.gait === 'resting')
  );
}

/** Whether a visit here carries on while the person is somewhere private, as on a campus that holds their room. */
export function surroundsPrivate(rules: Rules, place: Place): boolean {
  return rules.places.some(
    (inner) =>
      inner.mode === 'private' &&
      reachMetres(place) >= SURROUNDINGS_RATIO * reachMetres(inner) &&
      metresOutside(place, inner) <= 0,
  );
}
