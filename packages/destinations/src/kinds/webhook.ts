import { createHmac, randomBytes } from 'node:crypto';
import { isoTime, isoTimeOrNull, SECOND } from '@sojourn/core/time';
import { z } from 'zod';
import type { FailureOutcome } from '../failure.ts';
import { urlField } from '../fields.ts';
import { isSuccess, replyFailure, request } from '../http.ts';
import type { AttemptContext, CheckIn, DeliveryEvent, Kind, MissedArrival } from '../port.ts';

const settings = z.strictObject({ url: urlField().meta({ title: 'Address' }) });
type WebhookAttempt = AttemptContext<z.infer<typeof settings>, { secret: string }>;

interface WebhookEvent {
  type: string;
  data: object;
}

const SECRET_PREFIX = 'whsec_';
const AUDIENCE = 'Only the program at that address.';
const CHECK_IN_TYPES: Partial<Record<DeliveryEvent, string>> = {
  arrival: 'created',
  departure: 'ended',
  correction: 'updated',
};

/**
 * A trial and a followed person's check-in have types of their own, so that a receiver which ignores them never takes
 * one for its user's. A group's own webhook has no user to mistake.
 */
function typeOf({ post: { news }, userId }: WebhookAttempt, checkIn: CheckIn, happened: string): string {
  if (news && news.group.id !== userId) return `followed.${happened}`;
  return `${checkIn.trial ? 'trial' : 'checkin'}.${happened}`;
}

/** Whom an event is about. */
function subjectOf({ post: { news }, userId }: WebhookAttempt): object {
  return news ? { userId: news.person.id, groupId: news.group.id } : { userId };
}

function wordsOf({ post: { news, text } }: WebhookAttempt): object | undefined {
  return news && { name: news.person.name, text, expectedBy: isoTimeOrNull(news.missed?.by ?? news.expectedBy) };
}

function missedOf(attempt: WebhookAttempt, { expectationId, place, isPhoneSilent }: MissedArrival): WebhookEvent {
  const facts = { expectationId, place: { id: place.id, name: place.name, timeZone: place.timeZone } };
  const data = { ...subjectOf(attempt), ...wordsOf(attempt), ...facts, phoneSilent: isPhoneSilent || undefined };
  return { type: 'arrival.missed', data };
}

/** Receivers rely on a question's `yes` and `no`, so one that must be answered elsewhere goes as a notice. */
function messageOf({ post: { event, text, link }, userId, links }: WebhookAttempt): WebhookEvent {
  const { answers } = links();
  if (!answers) return { type: event === 'test' ? 'test.created' : 'notice.created', data: { userId, text, link } };
  const { yes, no, others, credit } = answers;
  return { type: 'question.created', data: { userId, text, link, yes, no, others, credit } };
}

function eventOf(attempt: WebhookAttempt): WebhookEvent {
  const { event, checkIn, news } = attempt.post;
  if (news?.missed) return missedOf(attempt, news.missed);
  const happened = CHECK_IN_TYPES[event];
  if (!happened || !checkIn) return messageOf(attempt);
  const { trial: _, arrivedAt, leftAt, place, note = null, ...facts } = checkIn;
  const data = {
    ...facts,
    ...subjectOf(attempt),
    ...wordsOf(attempt),
    place: { ...place, kind: place.kind ?? 'place' },
    note,
    arrivedAt: isoTime(arrivedAt),
    leftAt: isoTimeOrNull(leftAt),
  };
  return { type: typeOf(attempt, checkIn, happened), data };
}

/** A 4xx often means that the receiver is misconfigured for a while, so only 410 ends the retries. */
function outcomeOf(status: number): FailureOutcome {
  if (status === 410) return 'revoked';
  if (status === 429) return 'rate-limited';
  return status >= 500 ? 'unknown' : 'not-sent';
}

async function postSigned(attempt: WebhookAttempt, id: string, event: object): Promise<void> {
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
    const { type, data } = eventOf(attempt);
    await postSigned(attempt, attempt.key, { type, timestamp: isoTime(attempt.post.createdAt), data });
    return {};
  },

  async undo(attempt) {
    const { checkIn } = attempt.post;
    if (!checkIn) return;
    const data = { id: checkIn.id, number: checkIn.number, ...subjectOf(attempt) };
    await postSigned(attempt, `${attempt.key}-undo`, {
      type: typeOf(attempt, checkIn, 'deleted'),
      timestamp: isoTime(attempt.clock.now()),
      data,
    });
  },
};
