import type { ServerResponse } from 'node:http';
import type { Reply } from '@sojourn/sources/push/protocol';

export function problem(status: number, message: string): Reply {
  return { status, body: JSON.stringify({ message }) };
}

export const NO_SUCH_ADDRESS = problem(404, 'There is no such address. Copy it again from the device page.');
export const WRONG_METHOD = problem(405, 'Locations are sent here with POST.');
export const WRONG_CREDENTIAL: Reply = {
  ...problem(401, "The device's username, password or token is wrong."),
  headers: ['www-authenticate', 'Basic realm="Sojourn device"'],
};
export const SUSPENDED = problem(403, 'This account is suspended. Ask the operator why.');
/** Never 429: OwnTracks on iOS deletes a fix on any 4xx. */
export const BUSY = problem(503, 'Sojourn is busy or down. Keep the fix and send it again.');
export const TOO_FAST = problem(503, 'This device is sending too fast. Keep the fix and send it again.');
export const NO_KEY = problem(
  503,
  "No key opens this message, and it cannot wait here. Give the device the app's key.",
);

export function send(response: ServerResponse, { status, body, headers: more }: Reply): void {
  const headers = ['content-type', 'application/json', 'content-length', String(Buffer.byteLength(body))];
  if (status === 503) headers.push('retry-after', '5');
  if (more) headers.push(...more);
  // `end(body)` would call the kernel at once. Node holds a `write` until the next tick, so the replies of one commit are
  // all built and then all sent, and each step's code stays in the CPU's cache.
  response.writeHead(status, headers).write(body, () => response.end());
}
