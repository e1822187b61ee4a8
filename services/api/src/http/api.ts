import type { Account } from '@sojourn/accounts';
import type { KeyScope } from '@sojourn/groups';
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
    /** Who is asking or, for a group's key, the owner who made it. Unset on a route that is open to anyone. */
    user: Account;
  }
  interface FastifyContextConfig {
    /**
     * Without it, a route needs a signed-in user, and one with a `:groupId` a member of that group. `owner` is for its
     * owners. A route open to anyone checks a secret of its own.
     */
    access?: 'anyone' | 'admin' | 'owner';
    /** Opens a route with a `:groupId` to that group's keys of this scope, and its full ones. Keys reach no other route. */
    keyScope?: KeyScope;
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
