import { createDestination, deleteDestination, destinations, editDestination, replaceSecret } from '@sojourn/delivery';
import { KINDS } from '@sojourn/destinations/kinds';
import type { KindName } from '@sojourn/destinations/port';
import { MAX_TEMPLATE_CHARACTERS } from '@sojourn/destinations/template';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id, label, listOf, noContent } from '../http/schemas.ts';
import {
  destinationJson,
  destinationSchema,
  revealedJson,
  revealedSchema,
  settingValue,
  withoutSettings,
} from './destination-views.ts';
import { mayManage, requireManaged, requireMayManage, type Scope } from './scope.ts';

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

export function destinationRoutes({ prefix, params, configs, ownerOf }: Scope): Routes {
  const [itemParams, config] = [params.extend({ id }), configs.manage];
  return (api, platform) => {
    const { store } = platform;

    api.get(`${prefix}/destinations`, {
      config: configs.list,
      schema: { summary: 'List destinations', params, response: { 200: listOf(destinationSchema) } },
      async handler(request) {
        const owner = await ownerOf(store, request);
        const all = (await store.all(destinations, owner.id))
          .filter(({ kind }) => mayManage(request, kind))
          .sort((a, b) => a.createdAt - b.createdAt);
        const items = await Promise.all(all.map((destination) => destinationJson(platform, owner, destination)));
        return { items: request.membership?.role === 'member' ? items.map(withoutSettings) : items };
      },
    });

    api.post(`${prefix}/destinations`, {
      config,
      schema: { summary: 'Add a destination', params, body: newDestination, response: { 201: revealedSchema } },
      async handler(request) {
        const [owner, { body, session }] = [await ownerOf(store, request), request];
        const { kind } = body;
        requireMayManage(request, kind);
        const settings = Object.fromEntries(
          Object.entries(body).filter(([field]) => field in KINDS[kind].settings.shape),
        );
        const draft = { ...preferences.parse(body), kind, settings };
        return revealedJson(platform, owner, await createDestination(platform, owner, draft, session?.id));
      },
    });

    api.get(`${prefix}/destinations/:id`, {
      config,
      schema: { summary: 'Read a destination', params: itemParams, response: { 200: destinationSchema } },
      async handler(request) {
        const owner = await ownerOf(store, request);
        return destinationJson(platform, owner, await requireManaged(store, owner, request));
      },
    });

    api.patch(`${prefix}/destinations/:id`, {
      config,
      schema: {
        summary: 'Change a destination',
        params: itemParams,
        body: changes,
        response: { 200: destinationSchema },
      },
      async handler(request) {
        const owner = await ownerOf(store, request);
        const { id } = await requireManaged(store, owner, request);
        return destinationJson(platform, owner, await editDestination(platform, owner, id, request.body));
      },
    });

    api.delete(`${prefix}/destinations/:id`, {
      config,
      schema: { summary: 'Delete a destination', params: itemParams, response: noContent },
      async handler(request) {
        const owner = await ownerOf(store, request);
        return deleteDestination(platform, owner, (await requireManaged(store, owner, request)).id);
      },
    });

    api.post(`${prefix}/destinations/:id/secret`, {
      config,
      schema: {
        summary: "Replace a webhook's secret or a feed's address",
        params: itemParams,
        response: { 200: revealedSchema },
      },
      async handler(request) {
        const owner = await ownerOf(store, request);
        const { id } = await requireManaged(store, owner, request);
        return revealedJson(platform, owner, await replaceSecret(platform, owner, id));
      },
    });
  };
}
