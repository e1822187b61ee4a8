import type { Clock } from '@sojourn/runtime/clock';
import { messageOf } from '@sojourn/runtime/errors';
import { describeNetworkFault } from '@sojourn/runtime/network-fault';
import { retryAfterMs } from '@sojourn/runtime/retry-after';
import type { AxiosError, AxiosInstance, AxiosResponse } from 'axios';
import { parseJson } from '../push/values.ts';
import type { Question, Tracker } from './tracker.ts';
import { MQTT_KIND, type SourceKind, TRACKERS, type TrackerKind } from './trackers.ts';

const MAX_REPLY_BYTES = 8 * 1024 * 1024;

export interface Secret {
  token?: string;
  username?: string;
  password?: string;
  /** For OwnTracks on a broker. */
  encryptionKey?: string;
}

export interface Connection<Kind extends SourceKind = TrackerKind> extends Secret {
  kind: Kind;
  /** With no trailing slash. */
  url: string;
}

export interface Failure {
  ok: false;
  cause: 'rejected' | 'no-device' | 'throttled' | 'too-large' | 'failed';
  /** Safe to show to the user: it never quotes the server's reply. */
  message: string;
  retryAfterMs?: number;
}

export type Answered<Answer> = { ok: true; answer: Answer } | Failure;

export function tokenExpiryOf({ kind, token }: Connection<SourceKind>): number | undefined {
  return token === undefined || kind === MQTT_KIND ? undefined : TRACKERS[kind].tokenExpiry?.(token);
}

function authorization({ token, username, password = '' }: Secret): string | undefined {
  if (token) return `Bearer ${token}`;
  return username && `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

function failure(cause: Failure['cause'], message: string): Failure {
  return { ok: false, cause, message };
}

function connectionFailure({ name }: Tracker, error: AxiosError): Failure {
  if (messageOf(error).includes('maxContentLength')) return failure('too-large', `${name} sent too large a reply.`);
  return failure('failed', describeNetworkFault(error));
}

function statusFailure(
  { name, refuses }: Tracker,
  { status, headers, data }: AxiosResponse<string>,
  now: number,
): Failure {
  const what = status === 401 || status === 403 ? 'credentials' : refuses?.(status, data);
  if (what === 'credentials') return failure('rejected', `${name} rejected the credentials.`);
  if (what === 'device') return failure('no-device', `${name} does not show this device to the account.`);
  const waitMs = retryAfterMs(headers['retry-after'], now);
  if (status === 429 || (status === 503 && waitMs !== undefined)) {
    return { ...failure('throttled', `${name} asked for fewer requests.`), retryAfterMs: waitMs };
  }
  const advice = status < 400 ? 'Use the address that it redirects to.' : 'Check the address and the device.';
  return failure('failed', `${name} answered with status ${status}.${status < 500 ? ` ${advice}` : ''}`);
}

/** Makes exactly one request, and never throws. */
export async function ask<Answer>(
  client: AxiosInstance,
  connection: Connection,
  { path, query, read }: Question<Answer>,
  clock: Clock,
): Promise<Answered<Answer>> {
  const tracker = TRACKERS[connection.kind];
  let response: AxiosResponse<string>;
  try {
    response = await client.get(`${connection.url}${path}${query ? `?${new URLSearchParams(query)}` : ''}`, {
      headers: { accept: 'application/json', authorization: authorization(connection) },
      responseType: 'text',
      maxContentLength: MAX_REPLY_BYTES,
    });
  } catch (error) {
    return connectionFailure(tracker, error as AxiosError);
  }
  if (response.status !== 200) return statusFailure(tracker, response, clock.now());
  const answer = read(parseJson(response.data));
  if (answer !== undefined) return { ok: true, answer };
  return failure('failed', `What answers at this address is not ${tracker.name}. Check the address.`);
}
