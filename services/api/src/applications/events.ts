import { DAY } from '@sojourn/core/time';
import { type FeedPosition, readControls, readEventFeed } from '@sojourn/delivery';
import { EVENT_KEPT_MS } from '@sojourn/groups';
import { InputError } from '@sojourn/runtime/errors';
import { derivedId } from '@sojourn/runtime/tokens';
import { z } from 'zod';
import { FOR_READING_KEYS, groupParams } from '../groups/access.ts';
import type { Routes } from '../http/api.ts';
import { HttpError } from '../http/errors.ts';
import { pageOf, pageQuery } from '../http/paging.ts';
import { timeOut } from '../http/schemas.ts';

const CURSOR = /^(\w{8})-(\d{1,15})-(\d{1,15})$/;
const START_AGAIN = 'Leave it out to start from the oldest event that is kept.';

const eventSchema = z
  .object({
    id: z.string().describe('The same as the header `webhook-id`.'),
    type: z.string(),
    timestamp: timeOut,
    data: z.record(z.string(), z.unknown()),
  })
  .meta({ id: 'GroupEvent', description: "A webhook's body, with its id." });

const querystring = z.strictObject({
  ...pageQuery.shape,
  cursor: pageQuery.shape.cursor.describe(
    'The `cursor` of an earlier reply. Without it, the oldest event comes first.',
  ),
  latest: z.stringbool().optional().describe('Skip to the newest `limit` events.'),
});

/** `feed` names one run of sequence numbers. */
function positionOf(cursor: string, feed: string): FeedPosition {
  const [, from, sequence, at] = CURSOR.exec(cursor) ?? [];
  if (!from) throw new InputError('cursor: must be the "cursor" of an earlier reply', { field: 'cursor' });
  if (from === feed) return { sequence: Number(sequence), at: Number(at) };
  throw new HttpError(410, `That cursor is another group's, or from before a backup was restored. ${START_AGAIN}`);
}

export const eventRoutes: Routes = (api, platform) => {
  api.get('/groups/:groupId/events', {
    config: FOR_READING_KEYS,
    schema: {
      summary: "Read a group's events, oldest first",
      description: 'They are what its webhooks are sent. A cursor that may have missed some gets 410.',
      params: groupParams,
      querystring,
      response: {
        200: pageOf(eventSchema).extend({
          cursor: z.string().describe('As `next`, but never null. Keep it, to ask later for what is new.'),
        }),
      },
    },
    async handler({ group, membership, query: { cursor, limit, latest } }) {
      // A restore takes the counter back, so its numbers are given again.
      const feed = derivedId(group.id, (await readControls(platform.store)).restoredAt ?? 0).slice(0, 8);
      const after = cursor === undefined ? undefined : positionOf(cursor, feed);
      const page = await readEventFeed(platform, group, { after, since: membership.joinedAt, limit, latest });
      if (!page) {
        throw new HttpError(
          410,
          `Events are kept for ${EVENT_KEPT_MS / DAY} days, and that cursor is older. ${START_AGAIN}`,
        );
      }
      const end = `${feed}-${page.end.sequence}-${page.end.at}`;
      return { items: page.items, next: page.hasMore ? end : null, cursor: end };
    },
  });
};
