import { historyLimits, type User } from '@sojourn/accounts';
import { HOUR, isoTime } from '@sojourn/core/time';
import type { Platform } from '@sojourn/platform';
import { eraseRange, liftOffRecord, listOffRecord, STORE_LAG_MS, setHistoryDays } from '@sojourn/privacy';
import { isLogged } from '@sojourn/tracking';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { idParams, listOf, noContent, timeOut } from '../http/schemas.ts';
import { checkedRange, timeRange } from './range.ts';

const settingsSchema = z
  .object({
    days: z
      .number()
      .describe('How long fixes and near misses are kept, and stays unless the journal is. 0 keeps none.'),
    mostDays: z.number().describe('The most that `days` can be, unless it is `forGoodDays`.'),
    forGoodDays: z.number().nullable().describe('The `days` that keep history for good. Null where a cap forbids it.'),
    note: z.string().describe('By how long removal lags, in words fit to show.'),
    exceptions: z
      .array(z.string())
      .describe('Where removal is sooner or later than the note says. Show them after it.'),
  })
  .meta({ id: 'HistorySettings' });

const offRecordSchema = z
  .object({ id: z.string(), kind: z.enum(['erasure', 'pause']), from: timeOut, to: timeOut })
  .meta({ id: 'OffRecordTime' });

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
  const ofLog = isLogged(platform.queue.log, user)
    ? `The operator’s replay log also holds each fix for ${logHours}, even if you erase it sooner.`
    : 'Your fixes stay out of the operator’s replay log.';
  const exceptions = [
    isLogged(platform.queue.log, user) &&
      'But erasing, or keeping less, makes all your part of that log unreadable at once.',
    user.historyDays > 0 && 'After the server has been off, clearing the disk can take a day longer.',
  ].filter((sentence) => sentence !== false);
  return { days: user.historyDays, ...historyLimits(user), note: `${ofStore} ${ofLog}`, exceptions };
}

export const retentionRoutes: Routes = (api, platform) => {
  api.get('/history/settings', {
    schema: { summary: 'How long history is kept', response: { 200: settingsSchema } },
    handler: ({ user }) => settingsJson(platform, user),
  });

  api.put('/history/settings', {
    schema: {
      summary: 'Choose how long history is kept; check-ins are kept regardless',
      body: z.strictObject({ days: z.number().int().min(0) }),
      response: { 200: settingsSchema },
    },
    handler: async ({ user, body }) => settingsJson(platform, await setHistoryDays(platform, user, body.days)),
  });

  api.post('/history/erase', {
    schema: {
      summary: 'Erase the fixes, stays and near misses of a range, and the visits that began in it',
      body: timeRange.extend({
        undo: z.boolean().default(false).describe('Also take down their posts, where a destination allows that.'),
      }),
      response: { 200: z.object({ visitsDeleted: z.number(), note: z.string() }) },
    },
    async handler({ user, body }) {
      const range = checkedRange({ from: body.from, to: Math.min(checkedRange(body).to, platform.clock.now()) });
      const visitsDeleted = await eraseRange(platform, user, range, body);
      return { visitsDeleted, note: 'Erased, from the operator’s replay log too.' };
    },
  });

  api.get('/history/off-record', {
    schema: {
      summary: 'List the erasures and past pauses without recording, of which nothing is ever recorded; latest first',
      response: { 200: listOf(offRecordSchema) },
    },
    async handler({ user }) {
      const times = await listOffRecord(platform.store, user, platform.clock.now());
      return { items: times.map((time) => ({ ...time, from: isoTime(time.from), to: isoTime(time.to) })) };
    },
  });

  api.delete('/history/off-record/:id', {
    schema: {
      summary: 'Lift one, so that a later upload or import can record that time',
      params: idParams,
      response: noContent,
    },
    handler: ({ user, params }) => liftOffRecord(platform, user, params.id),
  });
};
