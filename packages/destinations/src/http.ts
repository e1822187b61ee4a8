import { retryAfterMs } from '@sojourn/runtime/retry-after';
import type { AxiosRequestConfig, AxiosResponse } from 'axios';
import type { z } from 'zod';
import { connectionFailure, type FailureOutcome, SendFailure } from './failure.ts';
import type { Connection } from './port.ts';

export interface Reply extends AxiosResponse {
  receivedAt: number;
}

/** Gives the reply, whatever its status. */
export async function request({ http, timeoutMs, clock }: Connection, config: AxiosRequestConfig): Promise<Reply> {
  const client = await http();
  const reply = await client.request({ timeout: timeoutMs, ...config }).catch((error) => {
    throw connectionFailure(error);
  });
  return { ...reply, receivedAt: clock.now() };
}

export function isSuccess({ status }: Reply): boolean {
  return status >= 200 && status < 300;
}

/** The default meaning of a status. A 5xx is `unknown`, as the server may have stored the post before it failed. */
export function outcomeOfStatus(status: number): FailureOutcome {
  if (status === 429) return 'rate-limited';
  if (status === 401 || status === 403) return 'revoked';
  return status >= 500 || status === 408 ? 'unknown' : 'refused';
}

/** For a reply that gives no words of its own. */
function adviceOn(status: number): string {
  if (status < 400) return 'Use the address that it redirects to.';
  if (status === 401 || status === 403) return 'Check that it lets Sojourn in.';
  if (status === 429) return 'It wants fewer requests for a while.';
  return status < 500 ? 'Check the address.' : 'The fault is at its end: look there, or wait.';
}

export function replyFailure(
  { status, headers, receivedAt }: Reply,
  {
    outcome = outcomeOfStatus(status),
    words,
    retryAt,
  }: { outcome?: FailureOutcome; words?: unknown; retryAt?: number },
): SendFailure {
  const waitMs = retryAfterMs(headers['retry-after'], receivedAt);
  const message = `The server answered ${status}${typeof words === 'string' ? `: ${words}` : `. ${adviceOn(status)}`}`;
  return new SendFailure(outcome, message, waitMs === undefined ? retryAt : receivedAt + waitMs);
}

/** A 2xx with an unexpected body, such as a proxy's page, does not show whether the post was made. */
export function parseReply<Body>(schema: z.ZodType<Body>, body: unknown): Body {
  const parsed = schema.safeParse(body);
  if (!parsed.success) throw new SendFailure('unknown', 'The server answered, but not as its API should.');
  return parsed.data;
}
