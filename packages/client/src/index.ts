export { type Client, type ClientOptions, createClient, type Schemas, SojournError, unwrap } from './client.ts';
export type { operations, paths } from './schema.ts';
export { verifyWebhook, type WebhookEvent, WebhookVerificationError } from './webhooks.ts';
