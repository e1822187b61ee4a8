// Compiled against the installed package. Each expected error shows that a type is more than `any`.
import { createClient, type Schemas, unwrap, verifyWebhook, type WebhookEvent } from 'sojourn/client';

const client = createClient({ url: '', token: '' });
export const places: Schemas['Place'][] = (await unwrap(client.GET('/api/v1/places'))).items;
await client.POST('/api/v1/imports/places', { body: new Blob([]) });
// @ts-expect-error There is no such route.
await client.GET('/api/v1/nothing');
// @ts-expect-error A fix needs its time.
await client.POST('/ingest/fixes', { body: { fixes: [{ lat: 1, lon: 2 }] } });

const event = verifyWebhook('', '', new Headers());
export const arrival: WebhookEvent<'checkin.created'> | false = event.type === 'checkin.created' && event;
// @ts-expect-error A deletion has no place.
export const place = event.type === 'checkin.deleted' && event.data.place;
