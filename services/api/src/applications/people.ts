import { Readable } from 'node:stream';
import { getUser, isPerson, type Person } from '@sojourn/accounts';
import { externalPersonId, putPerson } from '@sojourn/applications';
import { isoTime, isoTimeOrNull } from '@sojourn/core/time';
import { groupPeople, requirePerson } from '@sojourn/groups';
import { tagList } from '@sojourn/places';
import { deletePerson, exportAccount } from '@sojourn/privacy';
import type { Store } from '@sojourn/store';
import { getTrack } from '@sojourn/tracking';
import { z } from 'zod';
import { FOR_FULL_KEYS, FOR_READING_KEYS, groupParams } from '../groups/access.ts';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery, readPage } from '../http/paging.ts';
import { noContent, timeOut } from '../http/schemas.ts';

export const personParams = groupParams.extend({ person: externalPersonId });

const outlineSchema = z
  .object({ id: z.string().describe('Your own id for them.'), tags: z.array(z.string()), createdAt: timeOut })
  .meta({ id: 'PersonOutline' });

const personSchema = outlineSchema
  .extend({ lastFixAt: timeOut.nullable().describe('The time of the newest fix that has been processed.') })
  .meta({ id: 'Person' });

function outlineOf({ person, createdAt }: Person): z.infer<typeof outlineSchema> {
  return { id: person.externalId, tags: person.tags, createdAt: isoTime(createdAt) };
}

async function shown(store: Store, person: Person): Promise<z.infer<typeof personSchema>> {
  const times = (await getTrack(store, person.id))?.state.devices.map(({ time }) => time) ?? [];
  return { ...outlineOf(person), lastFixAt: isoTimeOrNull(Math.max(0, ...times) || null) };
}

export const peopleRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/groups/:groupId/people', {
    config: FOR_READING_KEYS,
    schema: {
      summary: 'List the group’s people, in order of id',
      params: groupParams,
      querystring: pageQuery,
      response: { 200: pageOf(outlineSchema) },
    },
    async handler({ group, query }) {
      const { items, next } = await readPage(store, groupPeople, group.id, { ...query, orderBy: 'externalId' });
      const found = await Promise.all(items.map(({ id }) => getUser(store, id)));
      return { items: found.flatMap((user) => (user && isPerson(user) ? outlineOf(user) : [])), next };
    },
  });

  api.get('/groups/:groupId/people/:person', {
    config: FOR_READING_KEYS,
    schema: { summary: 'Read a person', params: personParams, response: { 200: personSchema } },
    handler: async ({ group, params }) => shown(store, await requirePerson(store, group.id, params.person)),
  });

  api.put('/groups/:groupId/people/:person', {
    config: FOR_FULL_KEYS,
    schema: {
      summary: 'Add a person, or replace their tags',
      params: personParams,
      body: z.strictObject({ tags: tagList.optional() }).nullish(),
      response: { 200: personSchema },
    },
    handler: async ({ group, params, body }) =>
      shown(store, await putPerson(platform, group.id, params.person, body ?? {})),
  });

  api.delete('/groups/:groupId/people/:person', {
    config: FOR_FULL_KEYS,
    schema: { summary: 'Delete a person and all their data', params: personParams, response: noContent },
    handler: ({ group, params }) => deletePerson(platform, group.id, params.person),
  });

  api.get('/groups/:groupId/people/:person/export', {
    config: FOR_READING_KEYS,
    schema: {
      summary: 'Download all that is kept about a person, less their devices’ secrets',
      params: personParams,
      response: { 200: z.unknown().describe('One JSON object: `user`, `fixes`, and a list for each kind of record.') },
    },
    async handler({ group, params }, reply) {
      const pieces = exportAccount(platform, await requirePerson(store, group.id, params.person));
      return reply.type('application/json; charset=utf-8').send(Readable.from(pieces, { objectMode: false }));
    },
  });
};
