import { DAY, MINUTE, SECOND } from '@sojourn/core/time';
import type { AxiosRequestConfig } from 'axios';
import { z } from 'zod';
import { SendFailure } from '../failure.ts';
import { isSuccess, parseReply, type Reply, replyFailure, request } from '../http.ts';
import { operatorApp } from '../operator-app.ts';
import type { AttemptContext, Connection, Kind, Venue } from '../port.ts';
import { earliestPostTime, isSameText } from '../posts.ts';
import { shortened } from '../template.ts';

const app = operatorApp('FOURSQUARE');
const API_VERSION = '20260101';
const SHOUT_CHARACTERS = 140;
/** People check in as they walk up, a little before a fix shows them inside. */
const BEFORE_ARRIVAL_MS = 15 * MINUTE;
const MAX_VENUES = 50;
/** A user with years of check-ins has thousands of venues, and they come in one reply. */
const MAX_HISTORY_BYTES = 32 * 1024 * 1024;

const settings = z.strictObject({
  broadcast: z.enum(['private', 'friends']).default('private').meta({ title: 'Who sees check-ins' }),
});
type SwarmConnection = Connection<z.infer<typeof settings>, { token: string }>;

const venue = z.object({
  id: z.string(),
  name: z.string(),
  location: z.object({ lat: z.number(), lng: z.number(), address: z.string() }).partial().default({}),
});
const checkin = z.object({
  id: z.string(),
  createdAt: z.number(),
  shout: z.string().optional(),
  private: z.boolean().optional(),
  visibility: z.string().optional(),
  venue: z.object({ id: z.string() }).optional(),
});

function failureOf(reply: Reply): SendFailure {
  const { errorType, errorDetail: words } = reply.data?.meta ?? {};
  if (errorType === 'rate_limit_exceeded') {
    const retryAt = Number(reply.headers['x-ratelimit-reset']) * SECOND;
    return replyFailure(reply, { outcome: 'rate-limited', words, retryAt });
  }
  if (reply.status === 402) return new SendFailure('refused', "The operator's Foursquare account has no credit.");
  const midnight = Math.ceil(reply.receivedAt / DAY) * DAY;
  return replyFailure(reply, { words, retryAt: errorType === 'quota_exceeded' ? midnight : undefined });
}

function callApi(connection: SwarmConnection, config: AxiosRequestConfig): Promise<Reply> {
  const baseURL = `${app.origin(connection.env, 'https://api.foursquare.com')}/v2`;
  const params = { ...config.params, v: API_VERSION, oauth_token: connection.credentials.token };
  return request(connection, { ...config, baseURL, params });
}

function bodyOf<Shape extends z.ZodRawShape>(shape: Shape, reply: Reply): z.infer<z.ZodObject<Shape>> {
  if (!isSuccess(reply)) throw failureOf(reply);
  return parseReply(z.object(shape), reply.data?.response);
}

async function checkinsSince(connection: SwarmConnection, since: number): Promise<z.infer<typeof checkin>[]> {
  const params = { sort: 'newestfirst', limit: 50, afterTimestamp: Math.floor(since / SECOND) };
  const reply = await callApi(connection, { url: '/users/self/checkins', params });
  const { items } = bodyOf({ checkins: z.object({ items: z.array(checkin) }) }, reply).checkins;
  // An old check-in comes back into the list when it gains a comment.
  return items.filter(({ createdAt }) => createdAt * SECOND >= since);
}

function shoutOf({ post }: AttemptContext): string {
  return shortened(post.text, SHOUT_CHARACTERS);
}

async function remove(connection: SwarmConnection, id: string | undefined): Promise<void> {
  const reply = await callApi(connection, { method: 'POST', url: `/checkins/${id}/delete` });
  const isGone = reply.data?.meta?.errorType === 'param_error';
  if (!isGone) bodyOf({}, reply);
}

function venuesOf({ id, name, location }: z.infer<typeof venue>, visits: number | null): Venue[] {
  const { lat, lng: lon, address = null } = location;
  return lat === undefined || lon === undefined ? [] : [{ id, name, lat, lon, address, visits }];
}

export const swarm: Kind<SwarmConnection['settings'], SwarmConnection['credentials']> = {
  title: 'Foursquare Swarm',
  description: 'A check-in at the venue that you confirm for each place, unless you have made one there yourself.',
  settings,
  operatorKeys: () => app.keys,
  usualAudience: 'Only you, unless you choose your Swarm friends.',
  // Even when private, so that choosing friends later cannot expose a place that was never opted in.
  audience: ({ broadcast }) => ({
    seenByOthers: true,
    words: broadcast === 'private' ? 'Only you: check-ins are off the grid.' : 'Your friends on Swarm.',
  }),
  carriesTime: false,
  events: ['arrival'],
  deduplicatesForMs: 0,
  defaultTemplate: 'At {{ place }}.',
  prefersNote: true,
  venues: 'required',
  venueIdOf: ({ swarmId }) => swarmId,

  oauth: {
    async begin({ env }, { redirectUri, state }) {
      const query = new URLSearchParams({
        client_id: app.read(env).id,
        response_type: 'code',
        redirect_uri: redirectUri,
        state,
      });
      return { url: `${app.origin(env, 'https://foursquare.com')}/oauth2/authenticate?${query}`, pending: null };
    },

    async finish(connection, { redirectUri, code }) {
      const { id, secret } = app.read(connection.env);
      const reply = await request(connection, {
        url: `${app.origin(connection.env, 'https://foursquare.com')}/oauth2/access_token`,
        params: {
          client_id: id,
          client_secret: secret,
          grant_type: 'authorization_code',
          redirect_uri: redirectUri,
          code,
        },
      });
      if (!isSuccess(reply)) throw replyFailure(reply, { words: reply.data?.error });
      return { credentials: { token: parseReply(z.object({ access_token: z.string() }), reply.data).access_token } };
    },
  },

  async searchVenues(connection, { lat, lon }, query) {
    const reply = await callApi(connection, {
      url: '/venues/search',
      params: { ll: `${lat},${lon}`, query, limit: 10 },
    });
    return bodyOf({ venues: z.array(venue) }, reply).venues.flatMap((found) => venuesOf(found, null));
  },

  async mostVisitedVenues(connection) {
    const reply = await callApi(connection, { url: '/users/self/venuehistory', maxContentLength: MAX_HISTORY_BYTES });
    const history = z.object({ items: z.array(z.object({ beenHere: z.number(), venue })) });
    return bodyOf({ venues: history }, reply)
      .venues.items.sort((a, b) => b.beenHere - a.beenHere)
      .flatMap((item) => venuesOf(item.venue, item.beenHere))
      .slice(0, MAX_VENUES);
  },

  async checkedInByHand(attempt) {
    const arrivedAt = attempt.post.checkIn?.arrivedAt ?? attempt.post.createdAt;
    return (await checkinsSince(attempt, arrivedAt - BEFORE_ARRIVAL_MS)).some(
      ({ venue }) => venue?.id === attempt.venueId,
    );
  },

  async send(attempt) {
    const isPrivate = attempt.settings.broadcast === 'private';
    const data = new URLSearchParams({
      venueId: attempt.venueId ?? '',
      shout: shoutOf(attempt),
      broadcast: isPrivate ? 'private' : 'public',
    });
    const made = bodyOf({ checkin }, await callApi(attempt, { method: 'POST', url: '/checkins/add', data })).checkin;
    if (!isPrivate || made.private || made.visibility === 'private') return { id: made.id };
    // Foursquare treats a `broadcast` value that it does not know as "friends", so remove what did not come back
    // private.
    const fate = await remove(attempt, made.id).then(
      () => 'so Sojourn removed it',
      () => 'and it could not be removed: delete it in Swarm',
    );
    throw new SendFailure('refused', `Swarm did not keep the check-in private, ${fate}.`);
  },

  // Matching the text tells our check-in from one that the user made meanwhile, which an undo must not delete.
  async readBack(attempt) {
    const recent = await checkinsSince(attempt, earliestPostTime(attempt));
    const found = recent.find(
      ({ venue, shout = '' }) => venue?.id === attempt.venueId && isSameText(shout, shoutOf(attempt)),
    );
    return found && { id: found.id };
  },

  undo: (attempt) => remove(attempt, attempt.receipt?.id),
  verify: async (connection) => void (await checkinsSince(connection, connection.clock.now())),
};
