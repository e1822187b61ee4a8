import { SECOND } from '@sojourn/core/time';
import { InputError, NotFoundError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import type { Vault } from '@sojourn/runtime/vault';
import type { Connection, Secret } from '@sojourn/sources/poll/ask';
import { newCursor } from '@sojourn/sources/poll/cursor';
import { TRACKERS, type TrackerKind } from '@sojourn/sources/poll/trackers';
import type { Store } from '@sojourn/store/store';
import { requireRoomForDevice } from '../devices/room.ts';
import type { Platform } from '../platform.ts';
import type { User } from '../users/tables.ts';
import { type PolledSource, polledSources } from './tables.ts';

export interface SourceSettings extends Pick<PolledSource, 'name' | 'device' | 'intervalSeconds'> {
  /** Always given whole, so that a stored secret can never be sent to another address. */
  connection: Connection;
  enabled: boolean;
}

function secretContext(userId: string, sourceId: string): string {
  return `source ${userId} ${sourceId}`;
}

export function connectionOf(vault: Vault, userId: string, { id, kind, url, secret }: PolledSource): Connection {
  return { kind, url, ...vault.open<Secret>(secret, secretContext(userId, id)) };
}

async function sealConnection(
  { vault, guard }: Platform,
  userId: string,
  sourceId: string,
  { kind, url, ...secret }: Connection,
): Promise<Pick<PolledSource, 'kind' | 'url' | 'secret'>> {
  await guard.check(new URL(url), 'connection.url');
  return { kind, url, secret: vault.seal(secret, secretContext(userId, sourceId)) };
}

function checkDevice(kind: TrackerKind, device: string): void {
  const { pattern, description } = TRACKERS[kind].deviceId;
  if (pattern.test(device)) return;
  throw new InputError(`device: must be ${description}. Testing the connection lists them.`, { field: 'device' });
}

export async function createSource(
  platform: Platform,
  user: User,
  { connection, enabled, ...settings }: SourceSettings,
): Promise<PolledSource> {
  checkDevice(connection.kind, settings.device);
  await requireRoomForDevice(platform.store, user);
  const [id, now] = [newId(), Date.now()];
  const source: PolledSource = {
    id,
    ...settings,
    ...(await sealConnection(platform, user.id, id, connection)),
    createdAt: now,
    status: enabled ? 'active' : 'paused',
    phase: 'resting',
    dueAt: now,
    cursor: newCursor(now),
    failures: 0,
  };
  await platform.store.insert(polledSources, user.id, id, source);
  return source;
}

export async function requireSource(store: Store, userId: string, id: string): Promise<PolledSource> {
  const source = await store.get(polledSources, userId, id);
  if (!source) throw new NotFoundError('source');
  return source;
}

/** Whether two versions of a source read the same track. */
function isSameTrack(a: PolledSource, b: PolledSource): boolean {
  return a.kind === b.kind && a.url === b.url && a.device === b.device;
}

/** New credentials, or enabling, restart a stopped source, which then catches up. What a pause covered is never read. */
export async function changeSource(
  platform: Platform,
  userId: string,
  id: string,
  { connection, enabled, ...settings }: Partial<SourceSettings>,
): Promise<PolledSource> {
  const sealed = connection && (await sealConnection(platform, userId, id, connection));
  const source = await platform.store.update(polledSources, userId, id, (before) => {
    if (!before) return undefined;
    const after = { ...before, ...settings, ...sealed };
    const now = Date.now();
    checkDevice(after.kind, after.device);
    if (enabled !== undefined) after.status = enabled ? 'active' : 'paused';
    else if (sealed && before.status === 'stopped') after.status = 'active';
    if (before.status === 'paused') after.cursor = newCursor(now, now);
    else if (!isSameTrack(before, after)) after.cursor = newCursor(now);
    if (sealed || after.status !== before.status || after.device !== before.device) {
      return { ...after, phase: 'resting' as const, dueAt: now, failures: 0, problem: undefined };
    }
    const isSooner = after.intervalSeconds < before.intervalSeconds;
    return isSooner ? { ...after, dueAt: Math.min(after.dueAt, now + after.intervalSeconds * SECOND) } : after;
  });
  if (!source) throw new NotFoundError('source');
  return source;
}
