import { SECOND } from '@sojourn/core/time';
import { MAX_GROUP_BYTES, MAX_GROUP_FIXES } from '@sojourn/sources/push/group-batch';
import type { Reply } from '@sojourn/sources/push/protocol';
import { problem } from '../push/replies.ts';

export const WRONG_KEY: Reply = {
  ...problem(401, 'Send a key of this group, as "Authorization: Bearer KEY". This one is missing, wrong or revoked.'),
  headers: ['www-authenticate', 'Bearer'],
};
export const CANNOT_SEND = problem(403, 'This key can only read. Use one whose scope is "fixes" or "full".');

function badFixes(status: number, message: string): Reply {
  return { status, body: JSON.stringify({ field: 'fixes', message: `fixes: ${message}` }) };
}

export const BAD_BODY = {
  'too-large': badFixes(413, `send at most ${MAX_GROUP_FIXES} fixes, and ${MAX_GROUP_BYTES / 2 ** 20} MB, at a time`),
  unreadable: badFixes(
    400,
    'the body must be JSON like {"fixes":[{"person":"c-17","time":"2026-03-04T09:00:00Z","lat":48.2,"lon":16.4}]}',
  ),
};

export function overRate(waitMs: number): Reply {
  const seconds = Math.max(1, Math.ceil(waitMs / SECOND));
  const message = `This group is sending too fast, and none of these fixes was kept. Send them again in ${seconds} s, or ask the operator for a higher rate.`;
  return { ...problem(429, message), headers: ['retry-after', String(seconds)] };
}
