import { expect, test } from 'vitest';
import { operationIdOf } from './operation-id.ts';

test.each([
  ['get', '/api/v1/places', 'getPlaces'],
  ['get', '/api/v1/places/{id}/why-not', 'getPlaceWhyNot'],
  ['put', '/api/v1/groups/{groupId}/places', 'putGroupPlaces'],
  ['delete', '/api/v1/groups/{groupId}/people/{person}', 'deleteGroupPerson'],
  ['post', '/api/v1/deliveries/{id}/{action}', 'postDeliveryByAction'],
  ['post', '/api/v1/near-misses/{id}/apply', 'postNearMissApply'],
  ['delete', '/api/v1/admin/catalogue/{id}', 'deleteAdminCatalogueById'],
  ['post', '/ingest/groups/{groupId}/fixes', 'postIngestGroupFixes'],
  ['post', '/ingest/owntracks/{token}', 'postIngestOwntracksByToken'],
  ['receive', '/checkin.created', 'receiveCheckinCreated'],
])('%s %s is %s', (method, path, id) => expect(operationIdOf(method, path)).toBe(id));
