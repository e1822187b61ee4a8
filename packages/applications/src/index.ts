export { externalPersonId, externalPlaceId } from './external-id.ts';
export { createKey, hasScope, identifyKey, type KeyHolder, revokeKey } from './keys.ts';
export { addPeople, putPerson } from './people.ts';
export { deletePlaces, placeIdOf, putPlaces } from './places.ts';
