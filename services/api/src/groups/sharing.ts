import { isoTime } from '@sojourn/core/time';
import { requireMember } from '@sojourn/groups';
import { type Actor, setSharing, sharedPlaces, versionOf } from '@sojourn/households';
import { places } from '@sojourn/places';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id, timeOut } from '../http/schemas.ts';
import { actorOf, groupParams } from './access.ts';

const MOST_IDS = 500;

const sharesSilence = z.boolean().describe('A missed arrival may say that your phone has been silent.');

const sharingSchema = z
  .object({
    places: z.array(z.string()),
    versions: z.record(z.string(), z.string()).describe('By place id, the version that you agreed to.'),
    since: z.record(z.string(), timeOut).describe('By place id, when you agreed.'),
    lapsed: z.array(z.string()).describe('Places whose change ended your agreement, until you agree or decline.'),
    sharesSilence,
  })
  .meta({ id: 'Sharing' });

export const sharingRoutes: Routes = (api, platform) => {
  async function shown({ groupId, userId }: Actor): Promise<z.infer<typeof sharingSchema>> {
    const { membership } = await requireMember(platform.store, groupId, userId);
    const copies = await sharedPlaces(platform.store, groupId, userId);
    const lapsed = await platform.store.read(
      places,
      (membership.lapsed ?? []).map((id) => ({ owner: groupId, id })),
    );
    return {
      places: copies.map((copy) => copy.id),
      versions: Object.fromEntries(copies.map((copy) => [copy.id, versionOf(copy)])),
      since: Object.fromEntries(copies.flatMap((copy) => (copy.shared ? [[copy.id, isoTime(copy.shared.since)]] : []))),
      lapsed: lapsed.flatMap((row) => row?.id ?? []),
      sharesSilence: membership.sharesSilence,
    };
  }

  api.get('/groups/:groupId/sharing', {
    schema: { summary: 'Show what you share with the group', params: groupParams, response: { 200: sharingSchema } },
    handler: (request) => shown(actorOf(request)),
  });

  api.put('/groups/:groupId/sharing', {
    schema: {
      summary: 'Agree to share your visits to these places of the group, and to no others',
      params: groupParams,
      body: z.strictObject({
        places: z.array(id).max(MOST_IDS),
        versions: z
          .record(id, z.string().max(100))
          .optional()
          .describe('By place id, the `version` that was shown. If one is missing or stale, nothing changes: 409.'),
        declined: z.array(id).max(MOST_IDS).optional().describe('Places to take off `lapsed`.'),
        sharesSilence: sharesSilence.optional(),
      }),
      response: { 200: sharingSchema },
    },
    async handler(request) {
      await setSharing(platform, actorOf(request), request.body);
      return shown(actorOf(request));
    },
  });
};
