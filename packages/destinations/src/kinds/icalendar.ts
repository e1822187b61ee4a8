import { newSecret } from '@sojourn/runtime/tokens';
import { z } from 'zod';
import { checkCalendar } from '../calendar.ts';
import { SendFailure } from '../failure.ts';
import type { Kind } from '../port.ts';

const AUDIENCE = 'Only those to whom you give its secret address.';

/** Nothing is sent: the feed lists the check-ins whose delivery to it is in the `sent` state. */
export const icalendar: Kind = {
  title: 'iCalendar feed',
  description: 'A secret address that any calendar app can subscribe to.',
  settings: z.strictObject({}),
  usualAudience: AUDIENCE,
  audience: () => ({ seenByOthers: false, words: AUDIENCE }),
  carriesTime: true,
  events: ['arrival'],
  deduplicatesForMs: Number.POSITIVE_INFINITY,
  defaultTemplate: 'Arrived at {{ time }}.',
  newSecret,
  isServedBySojourn: true,
  send: async () => ({}),
  undo: async () => {},

  async verify({ feed }) {
    const calendar = await feed();
    if (!calendar) throw new SendFailure('refused', 'The feed is switched off, so calendar apps get nothing.');
    await checkCalendar(calendar);
  },
  verified: 'Sojourn built the feed and read it back as a calendar. Your app fetches it on its own schedule.',
};
