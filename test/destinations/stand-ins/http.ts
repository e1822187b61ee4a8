import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { newAccount } from './account.ts';

function parsed(raw, type = '') {
  if (type.includes('json')) return JSON.parse(raw);
  return Object.fromEntries(new URLSearchParams(raw));
}

/** Sends the browser back with a code, as if the account named in the address had signed in and agreed. */
export function agree({ query }) {
  const back = new URLSearchParams({ code: query.account, state: query.state });
  return { status: 302, headers: { location: `${query.redirect_uri}?${back}` } };
}

/** `routes` maps "METHOD /path", where `*` is one segment, to a function from a request to a reply. */
export async function startStandIn(routes) {
  const accounts = new Map();
  const patterns = Object.entries(routes).map(([route, handle]) => ({
    pattern: new RegExp(`^${route.replaceAll('*', '([^/]+)')}$`),
    handle,
  }));
  const server = createServer(async (incoming, response) => {
    const bytes = await buffer(incoming).catch(() => null);
    if (bytes === null) return;
    const raw = bytes.toString();
    const { method, url, headers } = incoming;
    const { pathname, searchParams } = new URL(url, 'http://stand-in');
    const query = Object.fromEntries(searchParams);
    const token = query.oauth_token ?? headers.authorization?.replace('Bearer ', '');
    const owner = [...accounts.values()].find((account) => account.token === token);
    const route = patterns.find(({ pattern }) => pattern.test(`${method} ${pathname}`));
    const reply =
      owner?.outage ??
      (await route?.handle({
        segments: route.pattern.exec(`${method} ${pathname}`).slice(1).map(decodeURIComponent),
        method,
        url,
        query,
        headers,
        raw,
        bytes,
        body: raw && parsed(raw, headers['content-type']),
        accounts,
        account: owner?.revoked ? undefined : owner,
      }));
    const { status = 200, body, headers: more } = reply ?? { status: 404 };
    response.writeHead(status, { 'content-type': 'application/json', ...more });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  }).listen({ port: 0, host: '127.0.0.1', backlog: 4096 });
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    open() {
      const account = newAccount();
      accounts.set(account.id, account);
      return account;
    },
    close() {
      server.closeAllConnections();
      return new Promise((done) => server.close(done));
    },
  };
}

/** Wraps a route that needs credentials. */
export function signedIn(refusal, handle) {
  return (request) => (request.account ? handle(request) : refusal);
}

/** Removes a post, and says whether it was there. */
export function removePost(account, id) {
  const index = account.posts.findIndex((post) => post.id === id);
  return index >= 0 && account.posts.splice(index, 1).length > 0;
}
