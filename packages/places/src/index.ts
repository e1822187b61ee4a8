export { countCorners } from './corners.ts';
export {
  clockTime,
  hoursSchema,
  latitude,
  longitude,
  newPlaceFields,
  type PlaceFields,
  placeFields,
  placeRules,
  polygonSchema,
  tagList,
  tagName,
  timeZoneName,
} from './fields.ts';
export { loadRules, placesAround, requirePlace, requireRoomForCorners } from './places.ts';
export { places } from './tables.ts';
