import { isoTime, isoTimeOrNull } from '@sojourn/core/time';
import {
  changeSource,
  createSource,
  deleteSource,
  isHeld,
  type PolledSource,
  polledSources,
  requireSource,
} from '@sojourn/devices';
import { MQTT_KIND, TRACKERS } from '@sojourn/sources/poll/trackers';
import { storedTrack, type Track } from '@sojourn/tracking';
import type { z } from 'zod';
import { refusalsJson } from '../devices/views.ts';
import type { Routes } from '../http/api.ts';
import { idParams, listOf, noContent } from '../http/schemas.ts';
import { newSource, sourceChange, sourceSchema } from './schemas.ts';

type SourceJson = z.infer<typeof sourceSchema>;

/** Where a phone's words would not be true. */
const BROKER_REFUSALS: Record<string, string> = {
  unreadable: "Messages that are not in OwnTracks' format.",
  'too-large': 'Messages above the size limit.',
  'too-fast': 'Messages that came faster than one device may send. They wait at the broker, as far as it has room.',
  'wrong-key':
    "Encrypted messages that no key opened when they came. Reconnecting with the app's key opens any that still wait.",
};

function sourceJson(source: PolledSource, now: number, track?: Track): SourceJson {
  const { id, name, kind, url, device, status } = source;
  return {
    id,
    name,
    kind,
    url,
    device,
    interval: source.intervalSeconds,
    status: status === 'active' && source.problem !== undefined ? 'failing' : status,
    problem: source.problem ?? null,
    listening: kind === MQTT_KIND ? source.subscribed === true && isHeld(source, now) : undefined,
    offersPlaces: kind !== MQTT_KIND && TRACKERS[kind].zones !== undefined,
    createdAt: isoTime(source.createdAt),
    lastPolledAt: isoTimeOrNull(source.lastPolledAt),
    nextPollAt:
      status === 'active' && kind !== MQTT_KIND ? isoTime(source.phase === 'queued' ? now : source.dueAt) : null,
    lastFixAt: isoTimeOrNull(source.lastFixAt),
    tokenExpiresAt: isoTimeOrNull(source.tokenExpiresAt),
    refusals: refusalsJson(id, track, source.refusals).map((refusal) => ({
      ...refusal,
      text: BROKER_REFUSALS[refusal.reason] ?? refusal.text,
    })),
  };
}

export const sourceCrudRoutes: Routes = (api, platform) => {
  const { store, clock } = platform;
  const one = { params: idParams, response: { 200: sourceSchema } };
  const show = async (userId: string, source: PolledSource): Promise<SourceJson> =>
    sourceJson(source, clock.now(), await storedTrack(store, userId));

  api.get('/sources', {
    schema: { summary: 'List polled sources', response: { 200: listOf(sourceSchema) } },
    async handler({ user }) {
      const [all, track] = await Promise.all([store.all(polledSources, user.id), storedTrack(store, user.id)]);
      return {
        items: all.sort((a, b) => a.createdAt - b.createdAt).map((source) => sourceJson(source, clock.now(), track)),
      };
    },
  });

  api.post('/sources', {
    schema: { summary: 'Add a polled source', body: newSource, response: { 201: sourceSchema } },
    handler: async ({ user, body: { interval, ...settings } }) =>
      sourceJson(await createSource(platform, user, { ...settings, intervalSeconds: interval }), clock.now()),
  });

  api.get('/sources/:id', {
    schema: { ...one, summary: 'Read a polled source' },
    handler: async ({ user, params }) => show(user.id, await requireSource(store, user.id, params.id)),
  });

  api.patch('/sources/:id', {
    schema: { ...one, summary: 'Change, pause or reconnect a polled source', body: sourceChange },
    async handler({ user, params, body: { interval, ...settings } }) {
      const change = { ...settings, ...(interval !== undefined && { intervalSeconds: interval }) };
      return show(user.id, await changeSource(platform, user, params.id, change));
    },
  });

  api.delete('/sources/:id', {
    schema: { ...one, summary: 'Delete a polled source', response: noContent },
    handler: ({ user, params }) => deleteSource(store, user.id, params.id),
  });
};
