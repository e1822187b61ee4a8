import { detailsOfGroup, groupCapChanges, limitsOfGroup, setGroupCaps } from '@sojourn/operations';
import { z } from 'zod';
import { FOR_READING_KEYS, groupParams } from '../groups/access.ts';
import type { Routes } from '../http/api.ts';
import { idParams } from '../http/schemas.ts';

const caps = z.object({
  people: z.number(),
  places: z.number(),
  rate: z.number().describe('Fixes a second, once a burst is spent.'),
});

const limitsSchema = z
  .object({
    caps,
    ownCaps: caps
      .partial()
      .describe('Those that an operator set. The others are shared with its owners’ other groups.'),
    stored: caps.omit({ rate: true }),
  })
  .meta({ id: 'GroupLimits' });

const detailsSchema = limitsSchema
  .extend({ id: z.string(), owners: z.array(z.string()).describe('Their addresses.') })
  .meta({ id: 'GroupDetails' });

export const limitRoutes: Routes = (api, platform) => {
  api.get('/groups/:groupId/limits', {
    config: FOR_READING_KEYS,
    schema: { summary: 'Show the group’s size and caps', params: groupParams, response: { 200: limitsSchema } },
    handler: ({ group }) => limitsOfGroup(platform, group.id),
  });
};

export const adminGroupRoutes: Routes = (api, platform) => {
  const config = { access: 'admin' } as const;
  const one = { params: idParams, response: { 200: detailsSchema } };

  api.get('/admin/groups/:id', {
    config,
    schema: { ...one, summary: 'Show a group’s owners, size and caps' },
    handler: ({ params }) => detailsOfGroup(platform, params.id),
  });

  api.patch('/admin/groups/:id', {
    config,
    schema: { ...one, summary: 'Change a group’s caps', body: z.strictObject({ caps: groupCapChanges }) },
    async handler({ user, params: { id }, body }) {
      await setGroupCaps(platform, id, body.caps);
      platform.log.info({ groupId: id, by: user.id, ...body }, 'An administrator changed a group');
      return detailsOfGroup(platform, id);
    },
  });
};
