import { setTimeout as sleep } from 'node:timers/promises';
import type { Fix } from '@sojourn/core/geo';
import { MINUTE, SECOND } from '@sojourn/core/time';
import { systemClock } from '@sojourn/runtime/clock';
import { InputError, messageOf, UnavailableError } from '@sojourn/runtime/errors';
import { retryAfterMs } from '@sojourn/runtime/retry-after';
import axios, { type AxiosResponse } from 'axios';

const REPLY_WITHIN_MS = 30 * SECOND;
const RETRY_MS = { first: SECOND, shortest: SECOND / 10, longest: 30 * SECOND, giveUpAfter: 5 * MINUTE };
const KILOMETRES_AN_HOUR = 3.6;

export interface Login {
  url: string;
  username: string;
  password: string;
}

/** Phones round `tst`, `acc` and `vel`. These are exact, so that the server decides as `detect` does. */
export function ownTracksMessage(fix: Fix, shiftMs: number): Record<string, unknown> {
  const { lat, lon, hint } = fix;
  const common = { lat, lon, tst: (fix.time + shiftMs) / SECOND, acc: fix.accuracy };
  const vel = fix.speed === undefined ? undefined : fix.speed * KILOMETRES_AN_HOUR;
  const created_at = fix.written === undefined ? undefined : (fix.written + shiftMs) / SECOND;
  if (hint === 'entered' || hint === 'exited') {
    return { _type: 'transition', event: hint === 'entered' ? 'enter' : 'leave', t: 'c', ...common, vel, created_at };
  }
  const t = hint && { ping: 'p', stopped: 'v', resumed: undefined, left: undefined }[hint];
  return { _type: 'location', t, ...common, vel, created_at };
}

/** Posts messages one at a time, as an OwnTracks phone does, keeping each until the server has taken it. */
export class Phone {
  sent = 0;
  readonly #login: Login;
  readonly #endpoint: URL;

  constructor(login: Login) {
    const base = /^https?:\/\//i.test(login.url) && URL.canParse(login.url) ? new URL(login.url) : undefined;
    if (!base) throw new InputError('--url must be the address of a Sojourn server, such as http://127.0.0.1:3000.');
    this.#login = login;
    this.#endpoint = new URL(`${base.pathname.replace(/\/+(ingest\/owntracks)?$/, '')}/ingest/owntracks`, base.origin);
  }

  async send(message: Record<string, unknown>): Promise<void> {
    const giveUpAt = performance.now() + RETRY_MS.giveUpAfter;
    for (let backoff = RETRY_MS.first; ; backoff = Math.min(2 * backoff, RETRY_MS.longest)) {
      const { status, headers } = await this.#post(message);
      if (status >= 200 && status < 300) break;
      if (status === 401) throw new InputError(this.#stopped("refused the device's username or password"));
      if (status !== 503 && status !== 429) throw new InputError(this.#stopped(`answered ${status}; check --url`));
      const waitMs = Math.max(retryAfterMs(headers['retry-after'], systemClock.now()) ?? backoff, RETRY_MS.shortest);
      if (performance.now() + waitMs > giveUpAt) throw new UnavailableError(this.#stopped('is too busy to take fixes'));
      if (backoff === RETRY_MS.first)
        console.error(`The server is busy. Trying again in ${Math.ceil(waitMs / SECOND)} s.`);
      await sleep(waitMs);
    }
    this.sent++;
  }

  async #post(message: Record<string, unknown>): Promise<AxiosResponse> {
    const { username, password } = this.#login;
    try {
      return await axios.post(this.#endpoint.href, message, {
        auth: { username, password },
        timeout: REPLY_WITHIN_MS,
        maxRedirects: 0,
        // A proxy named in the environment would be handed the password of a server on this machine.
        proxy: false,
        validateStatus: null,
      });
    } catch (error) {
      const cause = (axios.isAxiosError(error) && error.code) || messageOf(error);
      throw new UnavailableError(this.#stopped(`cannot be reached (${cause}); check --url and that it is running`));
    }
  }

  #stopped(problem: string): string {
    return `The server at ${this.#endpoint.origin} ${problem}.${this.sent > 0 ? ` Fixes sent so far: ${this.sent}.` : ''}`;
  }
}
