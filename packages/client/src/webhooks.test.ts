import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { verifyWebhook, WebhookVerificationError } from './webhooks.ts';

const KEY = Buffer.alloc(32, 7);
const SECRET = `whsec_${KEY.toString('base64')}`;
const EVENT = { type: 'test.created', timestamp: '2026-03-04T09:00:00.000Z', data: { userId: 'a', text: 'Café' } };
const BODY = JSON.stringify(EVENT);

function signed({ key = KEY, ageSeconds = 0 } = {}) {
  const seconds = Math.floor(Date.now() / 1000) - ageSeconds;
  const signature = createHmac('sha256', key).update(`one.${seconds}.${BODY}`).digest('base64');
  return { 'webhook-id': 'one', 'webhook-timestamp': `${seconds}`, 'webhook-signature': `v1,${signature}` };
}

test('gives the event from text or bytes, with the headers of Node or of fetch', () => {
  expect(verifyWebhook(SECRET, BODY, new Headers(signed()))).toEqual(EVENT);
  expect(verifyWebhook(SECRET, new TextEncoder().encode(BODY), signed({ ageSeconds: 60 }))).toEqual(EVENT);
  const asLists = Object.entries(signed()).map(([name, value]) => [name.toUpperCase(), [value]]);
  expect(verifyWebhook(SECRET, BODY, Object.fromEntries(asLists))).toEqual(EVENT);
});

test.each([
  ['a changed body', `${BODY} `, () => signed()],
  ['a changed id', BODY, () => ({ ...signed(), 'webhook-id': 'two' })],
  ['another secret', BODY, () => signed({ key: Buffer.alloc(32, 8) })],
  ['an old request', BODY, () => signed({ ageSeconds: 600 })],
  ['a request from the future', BODY, () => signed({ ageSeconds: -600 })],
  ['no signature', BODY, () => ({ ...signed(), 'webhook-signature': undefined })],
])('refuses %s', (_, body, headers) => {
  expect(() => verifyWebhook(SECRET, body, headers())).toThrow(WebhookVerificationError);
});

test('refuses an empty secret, with which anyone could sign', () => {
  expect(() => verifyWebhook('', BODY, signed({ key: Buffer.alloc(0) }))).toThrow('empty');
});
