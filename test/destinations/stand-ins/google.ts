import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { agree, signedIn, startStandIn } from './http.ts';

const error = (code, reason) => ({ status: code, body: { error: { code, message: reason, errors: [{ reason }] } } });
const api = (handle) => signedIn(error(401, 'authError'), handle);
const inCalendar = (handle) =>
  api((request) => {
    const { account, segments } = request;
    if (!account.calendars?.includes(segments[0])) return error(404, 'notFound');
    const event = [...account.posts, ...account.cancelled].find(({ id }) => id === (segments[1] ?? request.body.id));
    return handle({ ...request, event });
  });

async function grant({ body, accounts }) {
  const account = accounts.get(body.code ?? body.refresh_token.replace('refresh-', ''));
  if (account.revoked) return { status: 400, body: { error: 'invalid_grant' } };
  if (body.refresh_token) {
    account.refreshes = (account.refreshes ?? 0) + 1;
    // Long enough for racing workers to overlap.
    await sleep(300);
  }
  account.token = `token-${randomUUID()}`;
  const lasting = body.code && { refresh_token: `refresh-${account.id}` };
  return { body: { access_token: account.token, expires_in: 3599, token_type: 'Bearer', ...lasting } };
}

export async function startGoogle() {
  const standIn = await startStandIn({
    'GET /o/oauth2/v2/auth': agree,
    'POST /token': grant,
    'POST /calendar/v3/calendars': api(({ account }) => {
      account.calendars = [...(account.calendars ?? []), `${randomUUID()}@group.calendar.example.org`];
      account.cancelled ??= [];
      return { body: { id: account.calendars.at(-1) } };
    }),
    'GET /calendar/v3/calendars/*': inCalendar(({ segments }) => ({ body: { id: segments[0] } })),
    'POST /calendar/v3/calendars/*/events': inCalendar(({ account, body, event }) => {
      if (!/^[0-9a-v]{5,1024}$/.test(body.id) || !body.end) return error(400, 'invalid');
      return account.receive(() => (event ? error(409, 'duplicate') : account.posts.push(body) && { body }), {
        limit: error(403, 'rateLimitExceeded'),
        refusal: error(400, 'invalid'),
      });
    }),
    'GET /calendar/v3/calendars/*/events/*': inCalendar(({ event }) =>
      event ? { body: event } : error(404, 'notFound'),
    ),
    'PATCH /calendar/v3/calendars/*/events/*': inCalendar(({ event, body }) =>
      event ? { body: Object.assign(event, body) } : error(404, 'notFound'),
    ),
    'DELETE /calendar/v3/calendars/*/events/*': inCalendar(({ account, event }) => {
      if (!account.posts.includes(event)) return event ? error(410, 'deleted') : error(404, 'notFound');
      account.posts.splice(account.posts.indexOf(event), 1);
      account.cancelled.push({ ...event, status: 'cancelled' });
      return { status: 204 };
    }),
  });
  const env = {
    SOJOURN_GOOGLE_URL: standIn.url,
    SOJOURN_GOOGLE_CLIENT_ID: 'app',
    SOJOURN_GOOGLE_CLIENT_SECRET: 'secret',
  };
  return { ...standIn, env };
}
