import { randomUUID } from 'node:crypto';
import { agree, removePost, signedIn, startStandIn } from './http.ts';

const ok = (response) => ({ body: { meta: { code: 200 }, response } });
const error = (code, errorType, headers) => ({
  status: code,
  headers,
  body: { meta: { code, errorType, errorDetail: errorType }, response: {} },
});
const api = (handle) =>
  signedIn(error(401, 'invalid_auth'), (request) => (request.query.v ? handle(request) : error(400, 'param_error')));

const VENUES = [
  { id: 'v1', name: 'Corner Cafe', location: { lat: 49.1, lng: 2.9, address: '1 High Street' } },
  { id: 'v2', name: 'Library', location: { lat: 49.2, lng: 2.8 } },
];

export function swarmCheckin(venueId, more) {
  return { id: randomUUID(), createdAt: Math.floor(Date.now() / 1000), venue: { id: venueId }, ...more };
}

export async function startSwarm() {
  const standIn = await startStandIn({
    'GET /oauth2/authenticate': agree,
    'GET /oauth2/access_token': ({ query, accounts }) =>
      query.client_secret === 'secret' && accounts.has(query.code)
        ? { body: { access_token: accounts.get(query.code).token } }
        : { status: 400, body: { error: 'invalid_grant' } },
    'GET /v2/venues/search': api(({ query }) =>
      ok({ venues: VENUES.filter(({ name }) => name.includes(query.query)) }),
    ),
    'GET /v2/users/self/venuehistory': api(() =>
      ok({ venues: { items: VENUES.map((venue, i) => ({ beenHere: 3 + i, venue })) } }),
    ),
    // It ignores `afterTimestamp`, as the real one does for check-ins that have gained comments.
    'GET /v2/users/self/checkins': api(({ account }) => ok({ checkins: { items: account.posts.toReversed() } })),
    'POST /v2/checkins/add': api(({ account, body: { venueId, shout, broadcast } }) => {
      if (!venueId || [...shout].length > 140) return error(400, 'param_error');
      const isPrivate = broadcast === 'private' && !account.ignoresBroadcast;
      const checkin = swarmCheckin(venueId, { shout, ...(isPrivate && { private: true }) });
      const reset = { 'x-ratelimit-reset': String(Math.ceil(Date.now() / 1000) + 60) };
      return account.receive(() => account.posts.push(checkin) && ok({ checkin }), {
        limit: error(403, 'rate_limit_exceeded', reset),
        refusal: error(400, 'param_error'),
      });
    }),
    'POST /v2/checkins/*/delete': api(({ account, segments: [id] }) =>
      removePost(account, id) ? ok({}) : error(400, 'param_error'),
    ),
  });
  const env = {
    SOJOURN_FOURSQUARE_URL: standIn.url,
    SOJOURN_FOURSQUARE_CLIENT_ID: 'app',
    SOJOURN_FOURSQUARE_CLIENT_SECRET: 'secret',
  };
  return { ...standIn, env };
}
