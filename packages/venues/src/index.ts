export { catalogueAround } from './catalogue/around.ts';
export { addLoad, failLoad, listLoads, removeLoad, sweepCatalogue } from './catalogue/loads.ts';
export { type CatalogueLoad, catalogueTables } from './catalogue/tables.ts';
export { loadJson } from './catalogue/views.ts';
export { type LookUpContext, lookedUpVenues, lookUpAround } from './lookup/look-up.ts';
export { readSearchUrl } from './lookup/settings.ts';
export { forgetLookUps, lookUps, lookUpTurns } from './lookup/tables.ts';
export { type OwnVenue, ownVenues } from './own/tables.ts';
export { keepVenue, ownVenueId, ownVenuesAround, type VenueDraft } from './own/venues.ts';
