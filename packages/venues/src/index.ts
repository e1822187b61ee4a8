export { catalogueAround } from './catalogue/around.ts';
export { addLoad, failLoad, listLoads, removeLoad, sweepCatalogue } from './catalogue/loads.ts';
export { type CatalogueLoad, catalogueTables } from './catalogue/tables.ts';
export { loadJson } from './catalogue/views.ts';
export { forgetLookUps, lookUps } from './lookup/tables.ts';
export { type OwnVenue, ownVenues } from './own/tables.ts';
export { keepVenue, ownVenuesAround, type VenueDraft, venueIdOf } from './own/venues.ts';
