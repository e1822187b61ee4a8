import { HOUR } from '@sojourn/core/time';
import { eraseFromTrack, eraseStored } from '@sojourn/domain/history/erase';
import { isLogged, STORE_LAG_MS, setHistoryDays } from '@sojourn/domain/history/retention';
import type { Platform } from '@sojourn/domain/platform';
import { amendTrack } from '@sojourn/domain/tracking/amend';
import { publishInputs } from '@sojourn/domain/tracking/inputs';
import { capsOf } from '@sojourn/domain/users/caps';
import type { User } from '@sojourn/domain/users/tables';
import { eraseVisits } from '@sojourn/domain/visits/corrections';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { checkedRange, timeRange } from './range.ts';

const tags = ['history'];

const settingsSchema = z
  .object({
    days: z.number().describe('How long fixes, near misses and suggestions are kept. 0 keeps none.'),
    mostDays: z.number(),
    note: z.string().describe('By how long removal lags, in words fit to show.'),
  })
  .meta({ id: 'HistorySettings' });

function hours(ms: number): string {
  const count = Math.round(ms / HOUR);
  return count === 1 ? '1 hour' : `${count} hours`;
}

function settingsJson(platform: Platform, user: User): z.infer<typeof settingsSchema> {
  const logHours = hours(platform.queue.log.retentionMs);
  const ofStore =
    user.historyDays === 0
      ? 'Only your latest position and a day of visits are held, to decide check-ins. Fixes that arrive out of order are not used.'
      : `Older fixes disappear at once, and leave the disk within ${hours(STORE_LAG_MS)}.`;
  const ofLog = isLogged(platform, user)
    ? `The operator’s replay log also holds each fix for ${logHours}, even if you erase it sooner.`
    : `New fixes stay out of the operator’s replay log. Any from before this choice leave it within ${logHours}.`;
  return { days: user.historyDays, mostDays: capsOf(user).historyDays, note: `${ofStore} ${ofLog}` };
}

export const keepingRoutes: Routes = (api, platform) => {
  api.get(
    '/history/settings',
    { schema: { tags, summary: 'How long history is kept', response: { 200: settingsSchema } } },
    ({ user }) => settingsJson(platform, user),
  );

  api.put(
    '/history/settings',
    {
      schema: {
        tags,
        summary: 'Choose how long history is kept; check-ins are kept regardless',
        body: z.strictObject({ days: z.number().int().min(0) }),
        response: { 200: settingsSchema },
      },
    },
    async ({ user, body }) => settingsJson(platform, await setHistoryDays(platform, user, body.days)),
  );

  api.post(
    '/history/erase',
    {
      schema: {
        tags,
        summary: 'Erase the fixes and near misses of a range, and the visits that began in it',
        body: timeRange.extend({
          undo: z.boolean().default(false).describe('Also take down their posts, where a destination allows that.'),
        }),
        response: { 200: z.object({ visitsDeleted: z.number(), note: z.string() }) },
      },
    },
    async ({ user, body }) => {
      const range = checkedRange({ from: body.from, to: Math.min(checkedRange(body).to, Date.now()) });
      await amendTrack(platform, user, (track) => eraseFromTrack(track, range));
      await eraseStored(platform.store, user.id, range);
      const visitsDeleted = await eraseVisits(platform, user, range, body);
      // The processor may be writing out some of the range at this moment, so it erases it again, in its turn.
      await publishInputs(platform, [[user.id, { kind: 'erase', range }]]);
      const lag = hours(platform.queue.log.retentionMs);
      return { visitsDeleted, note: `Erased. Any copy in the operator’s replay log is gone within ${lag}.` };
    },
  );
};
