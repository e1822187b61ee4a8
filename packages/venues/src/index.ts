export { type OwnVenue, ownVenues } from './own/tables.ts';
export { keepVenue, type VenueDraft } from './own/venues.ts';
