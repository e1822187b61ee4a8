export { noteChangedPlaces } from './changes.ts';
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
export { heldPlaceList, loadPlaceList } from './group-lists.ts';
export {
  loadRules,
  type PersonRules,
  personRules,
  placesAround,
  requirePlace,
  requireRoomForCorners,
  withPlaceList,
} from './places.ts';
export { placeChanges, places } from './tables.ts';
