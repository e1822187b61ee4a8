import {
  createDestination,
  deleteDestination,
  destinations,
  editDestination,
  replaceSecret,
  requireDestination,
} from '@sojourn/delivery';
import { KINDS } from '@sojourn/destinations/kinds';
import type { KindName } from '@sojourn/destinations/port';
import { MAX_TEMPLATE_CHARACTERS } from '@sojourn/destinations/template';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id, idParams, label, listOf, noContent } from '../http/schemas.ts';
import { destinationJson, destinationSchema, revealedJson, revealedSchema, settingValue } from './destination-views.ts';

const placeIds = z.array(id).max(20_000);

const preferences = z
  .object({
    name: label,
    enabled: z.boolean(),
    sendsCheckins: z.boolean(),
    sendsNotices: z.boolean().describe('Makes it a channel for questions and faults.'),
    sendsVenues: z.boolean().describe('Lets it hear of venues, as well as of places. Off by default.'),
    sendsDepartures: z.boolean().describe('A choice for ntfy, e-mail and browsers, where it is off by default.'),
    markedSeenByOthers: z.boolean().describe('Treats it as seen by other people, whatever its kind.'),
    optedInPlaces: placeIds,
    excludedPlaces: placeIds,
    template: z.string().max(MAX_TEMPLATE_CHARACTERS).nullable(),
    dailyCap: z.number().int().min(1).max(100),
  })
  .partial();

/** The preferences, with the kind's own settings beside them. */
const newDestination = z.discriminatedUnion(
  'kind',
  Object.entries(KINDS).map(([kind, { settings }]) =>
    z.strictObject({ kind: z.literal(kind), ...preferences.shape, ...settings.shape }),
  ) as unknown as [z.ZodObject<{ kind: z.ZodLiteral<KindName> }>],
);

const changes = z.strictObject({
  ...preferences.shape,
  settings: z
    .record(z.string(), settingValue.nullable())
    .optional()
    .describe('Only those to change; null removes one. A new server or recipient drops the stored secrets.'),
});

export const destinationRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/destinations', {
    schema: { summary: 'List destinations', response: { 200: listOf(destinationSchema) } },
    async handler({ user }) {
      const all = (await store.all(destinations, user.id)).sort((a, b) => a.createdAt - b.createdAt);
      return { items: await Promise.all(all.map((destination) => destinationJson(platform, user, destination))) };
    },
  });

  api.post('/destinations', {
    schema: { summary: 'Add a destination', body: newDestination, response: { 201: revealedSchema } },
    async handler({ user, session, body }) {
      const { kind } = body;
      const settings = Object.fromEntries(
        Object.entries(body).filter(([field]) => field in KINDS[kind].settings.shape),
      );
      const created = await createDestination(
        platform,
        user,
        { ...preferences.parse(body), kind, settings },
        session?.id,
      );
      return revealedJson(platform, user, created);
    },
  });

  api.get('/destinations/:id', {
    schema: { summary: 'Read a destination', params: idParams, response: { 200: destinationSchema } },
    handler: async ({ user, params }) =>
      destinationJson(platform, user, await requireDestination(store, user.id, params.id)),
  });

  api.patch('/destinations/:id', {
    schema: {
      summary: 'Change a destination',
      params: idParams,
      body: changes,
      response: { 200: destinationSchema },
    },
    handler: async ({ user, params, body }) =>
      destinationJson(platform, user, await editDestination(platform, user, params.id, body)),
  });

  api.delete('/destinations/:id', {
    schema: { summary: 'Delete a destination', params: idParams, response: noContent },
    handler: ({ user, params }) => deleteDestination(platform, user, params.id),
  });

  api.post('/destinations/:id/secret', {
    schema: {
      summary: "Replace a webhook's secret or a feed's address",
      params: idParams,
      response: { 200: revealedSchema },
    },
    handler: async ({ user, params }) =>
      revealedJson(platform, user, await replaceSecret(platform, user.id, params.id)),
  });
};
