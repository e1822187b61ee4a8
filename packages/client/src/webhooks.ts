import { Webhook } from 'standardwebhooks';
import type { webhooks } from './schema.ts';

export { WebhookVerificationError } from 'standardwebhooks';

/** Any event, or with a type such as `'checkin.created'` only that one. */
export type WebhookEvent<Type extends keyof webhooks = keyof webhooks> =
  webhooks[Type]['post']['requestBody']['content']['application/json'];

type RequestHeaders = Headers | Record<string, string | string[] | undefined>;

/**
 * Gives the event in a webhook's request. `body` must be the bytes or text as they came, not parsed JSON. Throws a
 * `WebhookVerificationError` unless it was signed with `secret` within five minutes of now.
 */
export function verifyWebhook(secret: string, body: string | Uint8Array, headers: RequestHeaders): WebhookEvent {
  const entries = Symbol.iterator in headers ? [...headers] : Object.entries(headers);
  const texts = entries.map(([name, value]) => [name, [value].flat().join(' ')]);
  return new Webhook(secret).verify(body, Object.fromEntries(texts)) as WebhookEvent;
}
