import { ECDH } from 'node:crypto';
import { DAY, MINUTE, SECOND } from '@sojourn/core/time';
import { z } from 'zod';
import { SendFailure } from '../failure.ts';
import { urlField } from '../fields.ts';
import { isSuccess, type Reply, replyFailure, request } from '../http.ts';
import type { Answers, AttemptContext, Kind } from '../port.ts';
import { buttonsFor, withCredit } from '../questions.ts';
import { shortened } from '../template.ts';

const AUDIENCE = 'Whoever sees that browser’s notifications.';
/** With the buttons, this stays within the 4,096 bytes that every push service must take. */
const MESSAGE_CHARACTERS = 300;
const MOST_BUTTONS = 3;
const ARRIVAL_KEPT_MS = 30 * MINUTE;

function isPublicKey(text: string): boolean {
  try {
    return ECDH.convertKey(text, 'prime256v1', 'base64url', 'base64url') === text;
  } catch {
    return false;
  }
}

const settings = z.strictObject({
  endpoint: urlField().meta({ title: 'Endpoint', writeOnly: true }),
  p256dh: z.string().refine(isPublicKey, 'must be a P-256 public key, in base64url').meta({ title: 'Public key' }),
  auth: z
    .string()
    .regex(/^[\w-]{22}$/, 'must be 16 bytes, in base64url')
    .meta({ title: 'Authentication secret', writeOnly: true }),
});

/** What the dashboard's service worker reads. */
function payloadOf({ key, post }: AttemptContext, answers: Answers | undefined): string {
  return JSON.stringify({
    tag: key,
    text: shortened(withCredit(post.text, answers), MESSAGE_CHARACTERS),
    link: post.link,
    buttons: answers ? buttonsFor(answers).slice(0, MOST_BUTTONS) : [],
  });
}

/** How long the push service should hold a message for a browser that is offline. */
function secondsToLive({ post, clock }: AttemptContext, answers: Answers | undefined): number {
  // News of a member states its time, so it stays true.
  const keptMs = post.event === 'arrival' && !post.news ? ARRIVAL_KEPT_MS : DAY;
  return Math.max(0, Math.floor((answers ? answers.expiresAt - clock.now() : keptMs) / SECOND));
}

function failureOf(reply: Reply): SendFailure {
  if (reply.status === 404 || reply.status === 410) {
    return new SendFailure('revoked', 'That browser no longer takes notifications from Sojourn.');
  }
  if (reply.status === 413) return new SendFailure('refused', 'The push service found the message too large.');
  // Apple gives a `reason`, Mozilla a `message`, and Google plain text.
  const words = reply.data?.reason ?? reply.data?.message ?? 'the push service did not take the message.';
  return replyFailure(reply, { words, outcome: reply.status === 503 ? 'not-sent' : undefined });
}

export const webPush: Kind<z.infer<typeof settings>> = {
  title: 'Browser notifications',
  description: 'Questions and faults as notifications from the dashboard, with no other app.',
  settings,
  isBrowser: true,
  usualAudience: AUDIENCE,
  audience: () => ({ seenByOthers: false, words: AUDIENCE }),
  carriesTime: false,
  events: ['arrival', 'departure', 'question', 'notice', 'test', 'missed'],
  departuresAreOptional: true,
  carriesNews: 'as-message',
  // A topic merges only messages that are still waiting, and Safari ignores tags.
  deduplicatesForMs: 0,
  defaultTemplate: 'Checked in at {{ place }}.',
  host: ({ endpoint }) => ({ field: 'endpoint', target: new URL(endpoint) }),

  async send(attempt) {
    const { generateRequestDetails } = await import('web-push');
    const { endpoint, ...keys } = attempt.settings;
    const { answers } = attempt.links();
    const { headers, body } = generateRequestDetails({ endpoint, keys }, payloadOf(attempt, answers), {
      vapidDetails: attempt.pushIdentity(),
      TTL: secondsToLive(attempt, answers),
      topic: attempt.key,
      // Android holds back any less urgent message while the phone dozes.
      urgency: attempt.post.event === 'notice' ? 'normal' : 'high',
    });
    const reply = await request(attempt, { method: 'POST', url: endpoint, headers, data: body });
    if (!isSuccess(reply)) throw failureOf(reply);
    return {};
  },
};
