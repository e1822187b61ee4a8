import type { User } from '@sojourn/accounts';
import type { Platform } from '@sojourn/platform';
import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';

declare module 'fastify' {
  interface FastifyRequest {
    /** Who is asking. Unset on a route that is open to anyone. */
    user: User;
  }
  interface FastifyContextConfig {
    /**
     * Without it, a route needs a signed-in user, and one with a `:groupId` a member of that group. `owner` is for its
     * owners. A route open to anyone checks a secret of its own.
     */
    access?: 'anyone' | 'admin' | 'owner';
    /** Its work grows with the user's places or history, so it serves each user one request at a time. */
    costly?: boolean;
    /** The most values in a JSON body, where that is not the usual limit. */
    bodyValues?: number;
  }
}

export type Api = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

/** Adds routes under `/api/v1`. Their schemas validate requests, shape replies and make the OpenAPI document. */
export type Routes = (api: Api, platform: Platform) => void;
