import { retryAfterMs } from '@sojourn/runtime/retry-after';
import type { AxiosRequestConfig, AxiosResponse } from 'axios';
import type { z } from 'zod';
import { connectionFailure, type FailureOutcome, SendFailure } from './failure.ts';
import type { Connection } from './port.ts';

/** Gives the reply, whatever its status. */
export async function request({ http, timeoutMs }: Connection, config: AxiosRequestConfig): Promise<AxiosResponse> {
  const client = await http();
  return client.request({ timeout: timeoutMs, ...config }).catch((error) => {
    throw connectionFailure(error);
  });
}

export function isSuccess({ status }: AxiosResponse): boolean {
  return status >= 200 && status < 300;
}

/** The default meaning of a status. A 5xx is `unknown`, as the server may have stored the post before it failed. */
export function outcomeOfStatus(status: number): FailureOutcome {
  if (status === 429) return 'rate-limited';
  if (status === 401 || status === 403) return 'revoked';
  return status >= 500 || status === 408 ? 'unknown' : 'refused';
}

export function replyFailure(
  { status, headers }: AxiosResponse,
  {
    outcome = outcomeOfStatus(status),
    words,
    retryAt,
  }: { outcome?: FailureOutcome; words?: unknown; retryAt?: number },
): SendFailure {
  const now = Date.now();
  const waitMs = retryAfterMs(headers['retry-after'], now);
  const message = `The server answered ${status}${typeof words === 'string' ? `: ${words}` : '.'}`;
  return new SendFailure(outcome, message, waitMs === undefined ? retryAt : now + waitMs);
}

/** A 2xx with an unexpected body, such as a proxy's page, does not show whether the post was made. */
export function parseReply<Body>(schema: z.ZodType<Body>, body: unknown): Body {
  const parsed = schema.safeParse(body);
  if (!parsed.success) throw new SendFailure('unknown', 'The server answered, but not as its API should.');
  return parsed.data;
}
