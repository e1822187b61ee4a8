export { forgetLookUps, lookUps } from './lookup/tables.ts';
export { type OwnVenue, ownVenues } from './own/tables.ts';
export { keepVenue, ownVenuesAround, type VenueDraft } from './own/venues.ts';
