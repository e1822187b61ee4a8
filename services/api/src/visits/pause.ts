import { currentPause, type User } from '@sojourn/accounts';
import { isoTime, isoTimeOrNull } from '@sojourn/core/time';
import { pauseUser, resumeUser } from '@sojourn/privacy';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { noContent, timeIn, timeOut } from '../http/schemas.ts';

export const pauseSchema = z
  .object({ since: timeOut, until: timeOut.nullable(), record: z.boolean() })
  .meta({ id: 'Pause' });

export function pauseJson(user: User, now: number): z.infer<typeof pauseSchema> | null {
  const pause = currentPause(user, now);
  return pause ? { since: isoTime(pause.from), until: isoTimeOrNull(pause.to), record: pause.record } : null;
}

export const pauseRoutes: Routes = (api, platform) => {
  api.put('/pause', {
    schema: {
      summary: 'Pause check-ins; nothing from a pause is delivered later',
      body: z.strictObject({
        until: timeIn
          .refine((time) => time > platform.clock.now(), 'must be in the future')
          .nullish()
          .describe('Absent or null: until resumed.'),
        record: z.boolean().default(false).describe('Whether fixes and visits are still kept, for you alone.'),
      }),
      response: { 200: pauseSchema.nullable() },
    },
    handler: async ({ user, body }) =>
      pauseJson(
        await pauseUser(platform, user.id, { to: body.until ?? null, record: body.record }),
        platform.clock.now(),
      ),
  });

  api.delete('/pause', {
    schema: { summary: 'Resume', response: noContent },
    async handler({ user }) {
      await resumeUser(platform, user.id);
    },
  });
};
