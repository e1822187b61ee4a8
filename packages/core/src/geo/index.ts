export { cellOf, cellsAround, pointCellsAround } from './cells.ts';
export { type Fix, type Hint, isUsablePosition, type Position, type Reading } from './fix.ts';
export {
  areaSquareMetres,
  between,
  distanceMetres,
  METRES_PER_DEGREE,
  metresOutside,
  metresPerDegreeEast,
  offsetPosition,
  polygonCentre,
  reachMetres,
  wrapDegrees,
} from './geometry.ts';
export { outlineFault } from './outline-fault.ts';
export { shapesOverlap } from './overlap.ts';
export {
  DEFAULT_COOLDOWN_SECONDS,
  DEFAULT_DWELL_SECONDS,
  DEFAULT_RADIUS_METRES,
  type HoursWindow,
  PLACE_LIMITS,
  PLACE_MODES,
  type Place,
  type PlaceDraft,
  type Ring,
  type Shape,
  TAG_LIMITS,
  WEEKDAYS,
  type Weekday,
} from './place.ts';
export { VENUE_SOURCES, type Venue } from './venue.ts';
