import { createHmac, randomUUID } from 'node:crypto';
import { until } from '../../support/wait.ts';

export const PASSWORD = 'a long enough password';

export function newEmail() {
  return `user-${randomUUID().slice(0, 8)}@example.org`;
}

export function tokenOf(link) {
  return new URL(link.trim()).hash.slice(1);
}

export function setUpLinkOf(server) {
  return until('the set-up link', () => /http\S+\/setup#\S+/.exec(server.output)?.[0]);
}

let visitors = 0;

/** A browser without the pages: it keeps cookies. Each has an address of its own, as a local proxy would report. */
export class Visitor {
  cookies = new Map();

  constructor(url, headers = {}) {
    visitors++;
    this.url = url;
    this.headers = { 'x-forwarded-for': `198.18.${visitors >> 8}.${visitors & 255}`, ...headers };
  }

  async request(method, path, body, headers = {}) {
    const reply = await fetch(new URL(path, `${this.url}/api/v1/`), {
      method,
      redirect: 'manual',
      body: JSON.stringify(body),
      headers: {
        cookie: [...this.cookies].map((pair) => pair.join('=')).join('; '),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...this.headers,
        ...headers,
      },
    });
    for (const cookie of reply.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(cookie);
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    const text = await reply.text();
    return { status: reply.status, headers: reply.headers, body: text ? JSON.parse(text) : undefined };
  }

  post(path, body, headers) {
    return this.request('POST', path, body, headers);
  }

  signIn(email, password = PASSWORD) {
    return this.post('auth/sign-in', { email, password });
  }

  /** Null when signed out. */
  async whoAmI() {
    return (await this.request('GET', 'auth/session')).body.user;
  }
}

/** Someone whom `admin` has invited, signed in. */
export async function signedUp(sojourn, admin, email = newEmail()) {
  const { link } = await admin.post('admin/invitations', {});
  const visitor = new Visitor(sojourn.url);
  const reply = await visitor.post('auth/sign-up', { email, password: PASSWORD, invitation: tokenOf(link) });
  if (reply.status !== 201) throw new Error(`Signing up gave ${reply.status}: ${JSON.stringify(reply.body)}`);
  return Object.assign(visitor, { email, id: reply.body.id });
}

/** What an authenticator app shows at a time, by RFC 6238. */
export function codeFor(base32Secret, time = Date.now()) {
  const alphabet = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
  const bits = [...base32Secret].map((letter) => alphabet.indexOf(letter).toString(2).padStart(5, '0')).join('');
  const key = Buffer.from(bits.match(/.{8}/g).map((byte) => Number.parseInt(byte, 2)));
  const step = Buffer.alloc(8);
  step.writeBigUInt64BE(BigInt(Math.floor(time / 30_000)));
  const mac = createHmac('sha1', key).update(step).digest();
  return String((mac.readUInt32BE(mac[19] & 15) & 0x7fffffff) % 1e6).padStart(6, '0');
}
