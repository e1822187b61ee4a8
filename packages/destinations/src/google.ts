import type { auth, calendar_v3 } from '@googleapis/calendar';
import { retryAfterMs } from '@sojourn/runtime/retry-after';
import { connectionFailure, type FailureOutcome, SendFailure } from './failure.ts';
import { outcomeOfStatus } from './http.ts';
import { type OperatorApp, operatorApp } from './operator-app.ts';
import type { Connection } from './port.ts';

export const googleApp: OperatorApp = operatorApp('GOOGLE');

const LIMIT_REASONS = ['rateLimitExceeded', 'userRateLimitExceeded', 'quotaExceeded'];

interface GoogleError {
  response?: {
    status: number;
    headers: Headers;
    data?: { error?: string | { message?: string; errors?: { reason?: string }[] } };
  };
}

export async function oauthClient(
  { env, timeoutMs }: Connection,
  redirectUri?: string,
): Promise<InstanceType<typeof auth.OAuth2>> {
  const { id, secret } = googleApp.read(env);
  const { auth } = await import('@googleapis/calendar');
  return new auth.OAuth2({
    clientId: id,
    clientSecret: secret,
    redirectUri,
    endpoints: {
      oauth2AuthBaseUrl: `${googleApp.origin(env, 'https://accounts.google.com')}/o/oauth2/v2/auth`,
      oauth2TokenUrl: `${googleApp.origin(env, 'https://oauth2.googleapis.com')}/token`,
    },
    // The library asks for retries of its own on token requests, which would outlast the lock on a refresh.
    transporterOptions: { timeout: timeoutMs, retryConfig: { retry: 0, noResponseRetries: 0 } },
  });
}

/** The client gets no refresh token, so that only the injector refreshes, under its lock. */
export async function calendarClient(
  { env, timeoutMs }: Connection,
  accessToken: string,
): Promise<calendar_v3.Calendar> {
  const { calendar } = await import('@googleapis/calendar');
  return calendar({
    version: 'v3',
    rootUrl: `${googleApp.origin(env, 'https://www.googleapis.com')}/`,
    headers: { authorization: `Bearer ${accessToken}` },
    timeout: timeoutMs,
    retry: false,
  });
}

function outcomeOf(status: number, reason: string | undefined): FailureOutcome {
  if (reason === 'invalid_grant' || reason === 'insufficientPermissions') return 'revoked';
  if (reason === 'invalid_client') return 'not-sent';
  if (status === 401) return 'expired';
  if (status === 403) return LIMIT_REASONS.includes(reason ?? '') ? 'rate-limited' : 'refused';
  // The calendar is gone. Reconnecting makes another.
  return status === 404 ? 'revoked' : outcomeOfStatus(status);
}

/** Gives the result, or undefined for a status in `expected`. */
export async function fromGoogle<Result>(
  { clock }: Connection,
  call: Promise<Result>,
  expected: number[] = [],
): Promise<Result | undefined> {
  try {
    return await call;
  } catch (error) {
    const { response } = error as GoogleError;
    if (!response) throw connectionFailure(error);
    if (expected.includes(response.status)) return undefined;
    const problem = response.data?.error;
    const [reason, detail] =
      typeof problem === 'string' ? [problem, problem] : [problem?.errors?.[0]?.reason, problem?.message];
    const waitMs = retryAfterMs(response.headers.get('retry-after'), clock.now());
    const message = `Google answered ${response.status}${detail ? `: ${detail}` : '.'}`;
    throw new SendFailure(outcomeOf(response.status, reason), message, waitMs && clock.now() + waitMs);
  }
}
