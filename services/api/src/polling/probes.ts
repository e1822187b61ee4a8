import { guardFor, type User } from '@sojourn/accounts';
import { isoTimeOrNull, SECOND } from '@sojourn/core/time';
import { connectionOf, isSameDevice, polledSources, requireSource } from '@sojourn/devices';
import type { Platform } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { listTopics } from '@sojourn/sources/mqtt/topics';
import { type Answered, type Connection, tokenExpiryOf } from '@sojourn/sources/poll/ask';
import { isListed, POSITION_KINDS, type Question } from '@sojourn/sources/poll/tracker';
import { MQTT_KIND, type SourceKind, TRACKERS } from '@sojourn/sources/poll/trackers';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { idParams, listOf, timeOut } from '../http/schemas.ts';
import { connectionSchema, tokenExpiresAt } from './schemas.ts';

const LONGEST_WAIT_MS = 10 * SECOND;

const testSchema = z
  .object({
    ok: z.boolean(),
    problem: z.string().nullable().describe('Why not, in words fit to show.'),
    devices: z.array(
      z.object({
        id: z.string(),
        name: z.string(),
        lastSeenAt: timeOut.nullable(),
        position: z.enum(POSITION_KINDS).describe('What the server now knows of where it is.'),
        needsKey: z.boolean().optional().describe('On a broker: it encrypts, and not with the key that was given.'),
        sourceId: z.string().nullable().describe('Your source that reads it already.'),
      }),
    ),
    tokenExpiresAt,
  })
  .meta({ id: 'SourceTest' });

const zoneSchema = z
  .object({ name: z.string(), lat: z.number(), lon: z.number(), radius: z.number().optional() })
  .meta({ id: 'SourcePlace' });

async function askNow<Answer>(
  platform: Platform,
  user: User,
  connection: Connection,
  question: Question<Answer>,
): Promise<Answered<Answer>> {
  const { gateOf } = await import('@sojourn/devices/polling/gate');
  const answered = await gateOf(platform).ask(connection, question, {
    guard: guardFor(platform, user),
    deadline: platform.clock.now() + LONGEST_WAIT_MS,
  });
  return answered ?? { ok: false, cause: 'throttled', message: "The server's quota is used up. Try again shortly." };
}

/** With `device`, the server must also have that one. A broker need only let it be subscribed to. */
async function test(
  platform: Platform,
  user: User,
  connection: Connection<SourceKind>,
  device?: string,
): Promise<z.infer<typeof testSchema>> {
  const { kind } = connection;
  const answered =
    kind === MQTT_KIND
      ? await listTopics({ guard: guardFor(platform, user), clock: platform.clock }, { ...connection, kind }, device)
      : await askNow(platform, user, { ...connection, kind }, TRACKERS[kind].devices);
  const token = { tokenExpiresAt: isoTimeOrNull(tokenExpiryOf(connection)) };
  if (!answered.ok) return { ok: false, problem: answered.message, devices: [], ...token };
  const sources = await platform.store.all(polledSources, user.id);
  const devices = answered.answer.map((found) => ({
    ...found,
    lastSeenAt: isoTimeOrNull(found.lastSeenAt),
    sourceId: sources.find((source) => isSameDevice(source, { ...connection, device: found.id }))?.id ?? null,
  }));
  const ok = kind === MQTT_KIND || device === undefined || isListed(devices, device);
  return { ok, problem: ok ? null : `${TRACKERS[kind].name} has no device ${device}.`, devices, ...token };
}

export const sourceProbeRoutes: Routes = (api, platform) => {
  const { store, vault } = platform;
  const response = { 200: testSchema };

  api.post('/sources/test', {
    schema: { summary: "Try a connection, and list the server's devices", body: connectionSchema, response },
    handler: ({ user, body }) => test(platform, user, body),
  });

  api.post('/sources/:id/test', {
    schema: { summary: "Try a polled source's connection", params: idParams, response },
    async handler({ user, params }) {
      const source = await requireSource(store, user.id, params.id);
      return test(platform, user, connectionOf(vault, user.id, source), source.device);
    },
  });

  api.get('/sources/:id/places', {
    schema: {
      summary: "List Home Assistant's zones, each ready to be added as a place",
      params: idParams,
      response: { 200: listOf(zoneSchema) },
    },
    async handler({ user, params }) {
      const source = await requireSource(store, user.id, params.id);
      const { kind } = source;
      if (kind === MQTT_KIND) return { items: [] };
      const { zones } = TRACKERS[kind];
      if (!zones) return { items: [] };
      const answered = await askNow(platform, user, connectionOf(vault, user.id, { ...source, kind }), zones);
      if (!answered.ok) throw new ConflictError(answered.message);
      return { items: answered.answer };
    },
  });
};
