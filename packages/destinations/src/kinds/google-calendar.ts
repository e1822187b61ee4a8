import type { calendar_v3 } from '@googleapis/calendar';
import { isoTime } from '@sojourn/core/time';
import { escapedHtml } from '@sojourn/runtime/html';
import { z } from 'zod';
import { entryDescription, entryEnd, entryTitle } from '../calendar.ts';
import { SendFailure } from '../failure.ts';
import { calendarClient, fromGoogle, googleApp, oauthClient } from '../google.ts';
import type { AttemptContext, CheckIn, Connection, Kind } from '../port.ts';
import { oneLine } from '../template.ts';

/** This scope covers only calendars that Sojourn made. */
const SCOPE = 'https://www.googleapis.com/auth/calendar.app.created';
const AUDIENCE = 'Only you, unless you share the "Sojourn" calendar.';
const GONE = [404, 410];
const ID_IN_USE = 409;

interface Credentials {
  accessToken: string;
  refreshToken: string;
  calendarId: string;
}

function timesOf(checkIn: CheckIn): calendar_v3.Schema$Event {
  const { timeZone } = checkIn.place;
  return {
    start: { dateTime: isoTime(checkIn.arrivedAt), timeZone },
    end: { dateTime: isoTime(entryEnd(checkIn)), timeZone },
  };
}

function eventOf({ post }: AttemptContext, checkIn: CheckIn): calendar_v3.Schema$Event {
  const text = {
    summary: entryTitle({ ...checkIn, person: post.news?.person.name }),
    location: oneLine(checkIn.place.name),
    description: escapedHtml(entryDescription({ ...checkIn, message: post.text })),
  };
  return { ...text, ...timesOf(checkIn) };
}

/** The calendar from before a reconnection, where it still exists, or else a new one. */
async function ownCalendar(
  connection: Connection<unknown, Credentials | undefined>,
  accessToken: string,
): Promise<string> {
  const { calendars } = await calendarClient(connection, accessToken);
  const known = connection.credentials?.calendarId;
  if (known && (await fromGoogle(connection, calendars.get({ calendarId: known }), [403, ...GONE]))) return known;
  const made = await fromGoogle(connection, calendars.insert({ requestBody: { summary: 'Sojourn' } }));
  if (!made?.data.id) throw new SendFailure('unknown', 'Google made no calendar.');
  return made.data.id;
}

export const googleCalendar: Kind<unknown, Credentials> = {
  title: 'Google Calendar',
  description: 'An event for each visit, in a calendar of its own, which ends when you leave.',
  settings: z.strictObject({}),
  operatorKeys: () => googleApp.keys,
  usualAudience: AUDIENCE,
  audience: () => ({ seenByOthers: false, words: AUDIENCE }),
  carriesTime: true,
  events: ['arrival', 'departure', 'correction'],
  deduplicatesForMs: Number.POSITIVE_INFINITY,
  defaultTemplate: 'Arrived at {{ time }}.',

  oauth: {
    async begin(connection, { redirectUri, state }) {
      const client = await oauthClient(connection, redirectUri);
      // Without the prompt, Google gives a refresh token only the first time.
      return {
        url: client.generateAuthUrl({ access_type: 'offline', prompt: 'consent', scope: SCOPE, state }),
        pending: null,
      };
    },

    async finish(connection, { redirectUri, code }) {
      const client = await oauthClient(connection, redirectUri);
      const tokens = (await fromGoogle(connection, client.getToken(code)))?.tokens ?? {};
      const { access_token: accessToken, refresh_token: refreshToken, expiry_date: expiresAt } = tokens;
      if (!accessToken || !refreshToken) throw new SendFailure('refused', 'Google granted no lasting access.');
      const calendarId = await ownCalendar(connection, accessToken);
      return { credentials: { accessToken, refreshToken, calendarId }, expiresAt: expiresAt ?? undefined };
    },
  },

  async refresh(connection) {
    const client = await oauthClient(connection);
    client.setCredentials({ refresh_token: connection.credentials.refreshToken });
    const { access_token: accessToken, expiry_date } =
      (await fromGoogle(connection, client.refreshAccessToken()))?.credentials ?? {};
    if (!accessToken) throw new SendFailure('not-sent', 'Google gave no token.');
    return { credentials: { ...connection.credentials, accessToken }, expiresAt: expiry_date ?? undefined };
  },

  // It writes the visit as it stands now, so the order of a departure and corrections does not matter.
  async send(attempt) {
    const { post, latest, arrivalKey: eventId, credentials } = attempt;
    if (!latest) throw new SendFailure('refused', 'The check-in no longer stands.');
    const { calendarId } = credentials;
    const { events } = await calendarClient(attempt, credentials.accessToken);
    // Google does not promise to notice a repeated id when an event is made, so a repeat looks first.
    const isFirst = post.event === 'arrival' && attempt.doubtSince === undefined;
    const found = isFirst ? undefined : (await fromGoogle(attempt, events.get({ calendarId, eventId }), GONE))?.data;
    if (post.event === 'arrival' && !found) {
      const requestBody = {
        ...eventOf(attempt, latest),
        id: eventId,
        visibility: 'private',
        transparency: 'transparent',
      };
      await fromGoogle(attempt, events.insert({ calendarId, requestBody }), [ID_IN_USE]);
    } else if (post.event !== 'arrival' && found && found.status !== 'cancelled') {
      const requestBody = post.event === 'departure' ? timesOf(latest) : eventOf(attempt, latest);
      await fromGoogle(attempt, events.patch({ calendarId, eventId, requestBody }), GONE);
    }
    return { id: eventId };
  },

  async undo(attempt) {
    const { events } = await calendarClient(attempt, attempt.credentials.accessToken);
    await fromGoogle(
      attempt,
      events.delete({ calendarId: attempt.credentials.calendarId, eventId: attempt.arrivalKey }),
      GONE,
    );
  },

  accountOf: ({ credentials }) => credentials.calendarId,

  async verify(connection) {
    const { accessToken, calendarId } = connection.credentials;
    await fromGoogle(connection, (await calendarClient(connection, accessToken)).calendars.get({ calendarId }));
  },
};
