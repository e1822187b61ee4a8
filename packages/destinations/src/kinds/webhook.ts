import { createHmac, randomBytes } from 'node:crypto';
import { isoTime, SECOND } from '@sojourn/core/time';
import { z } from 'zod';
import type { FailureOutcome } from '../failure.ts';
import { urlField } from '../fields.ts';
import { isSuccess, replyFailure, request } from '../http.ts';
import type { AttemptContext, Kind } from '../port.ts';
import { deletionEventOf, visitEventOf, type WebhookEvent } from '../webhook-event.ts';

const settings = z.strictObject({ url: urlField().meta({ title: 'Address' }) });
type WebhookAttempt = AttemptContext<z.infer<typeof settings>, { secret: string }>;

const SECRET_PREFIX = 'whsec_';
const AUDIENCE = 'Only the program at that address.';

/** Receivers rely on a question's `yes` and `no`, so one that must be answered elsewhere goes as a notice. */
function messageOf({ post: { event, text, link, createdAt }, userId, links }: WebhookAttempt): WebhookEvent {
  const [{ answers }, timestamp] = [links(), isoTime(createdAt)];
  const type = event === 'test' ? 'test.created' : 'notice.created';
  if (!answers) return { type, timestamp, data: { userId, text, link } };
  const { yes, no, others, credit } = answers;
  return { type: 'question.created', timestamp, data: { userId, text, link, yes, no, others, credit } };
}

/** A group's event has one id, so that a receiver can match it with the group's feed. */
function messageIdOf({ post: { news }, userId, key }: WebhookAttempt): string {
  return news?.group.id === userId ? news.eventId : key;
}

/** A 4xx often means that the receiver is misconfigured for a while, so only 410 ends the retries. */
function outcomeOf(status: number): FailureOutcome {
  if (status === 410) return 'revoked';
  if (status === 429) return 'rate-limited';
  return status >= 500 ? 'unknown' : 'not-sent';
}

async function postSigned(attempt: WebhookAttempt, id: string, event: WebhookEvent): Promise<void> {
  const [body, seconds] = [Buffer.from(JSON.stringify(event)), Math.floor(attempt.clock.now() / SECOND)];
  const key = Buffer.from(attempt.credentials.secret.slice(SECRET_PREFIX.length), 'base64');
  const signature = createHmac('sha256', key).update(`${id}.${seconds}.`).update(body).digest('base64');
  const reply = await request(attempt, {
    method: 'POST',
    url: attempt.settings.url,
    data: body,
    transformRequest: [],
    transformResponse: [],
    headers: {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': seconds,
      'webhook-signature': `v1,${signature}`,
    },
    // Only the status counts. The body is thrown away as it comes, however large it is.
    responseType: 'stream',
    decompress: false,
    maxContentLength: -1,
  });
  reply.data.on('error', () => {}).resume();
  if (!isSuccess(reply)) throw replyFailure(reply, { outcome: outcomeOf(reply.status) });
}

export const webhook: Kind<WebhookAttempt['settings'], WebhookAttempt['credentials']> = {
  title: 'Webhook',
  description: 'Signed JSON for every arrival, departure and correction, retried for over a day.',
  settings,
  usualAudience: AUDIENCE,
  audience: () => ({ seenByOthers: false, words: AUDIENCE }),
  carriesTime: true,
  events: ['arrival', 'departure', 'correction', 'question', 'notice', 'test', 'missed'],
  carriesNews: 'as-data',
  deduplicatesForMs: Number.POSITIVE_INFINITY,
  host: ({ url }) => ({ field: 'url', target: new URL(url) }),
  newSecret: () => `${SECRET_PREFIX}${randomBytes(32).toString('base64')}`,

  async send(attempt) {
    await postSigned(attempt, messageIdOf(attempt), visitEventOf(attempt.userId, attempt.post) ?? messageOf(attempt));
    return {};
  },

  async undo(attempt) {
    const event = deletionEventOf(attempt.userId, attempt.post, attempt.clock.now());
    if (event) await postSigned(attempt, `${messageIdOf(attempt)}-undo`, event);
  },
};
