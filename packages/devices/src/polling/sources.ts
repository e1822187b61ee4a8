import { guardFor, type User } from '@sojourn/accounts';
import { SECOND } from '@sojourn/core/time';
import { dismissDeviceNotices } from '@sojourn/delivery';
import type { Platform } from '@sojourn/platform';
import { ConflictError, InputError } from '@sojourn/runtime/errors';
import { portOf } from '@sojourn/runtime/mqtt-client';
import { newId } from '@sojourn/runtime/tokens';
import { brokerOf } from '@sojourn/sources/mqtt/broker';
import { type Connection, tokenExpiryOf } from '@sojourn/sources/poll/ask';
import { newCursor, withPause } from '@sojourn/sources/poll/cursor';
import { MQTT_KIND, type SourceKind, TRACKERS } from '@sojourn/sources/poll/trackers';
import type { Store } from '@sojourn/store';
import { requireRoomForDevice } from '../phones/room.ts';
import { dropUnopened, openKeptMessages } from '../phones/unopened.ts';
import { sealSecret } from './secrets.ts';
import { type PolledSource, polledSources } from './tables.ts';

export interface SourceSettings extends Pick<PolledSource, 'name' | 'device' | 'intervalSeconds'> {
  /** Always given whole, so that a stored secret can never be sent to another address. */
  connection: Connection<SourceKind>;
  enabled: boolean;
}

const UNTRIED: Partial<PolledSource> = {
  phase: 'resting',
  failures: 0,
  problem: undefined,
  checkedAt: undefined,
  misses: undefined,
  silenceTold: undefined,
  subscribed: undefined,
};

/** A wildcard would take in other people's phones, and so might a topic of the broker's own, such as `$share/`. */
const TOPIC = {
  pattern: /^(?!\$)[^+#\p{Cc}]+$/u,
  description: 'one topic with no + or #, such as owntracks/user/phone',
};

async function sealConnection(
  platform: Pick<Platform, 'vault' | 'guard'>,
  user: User,
  sourceId: string,
  connection: Connection<SourceKind>,
): Promise<Pick<PolledSource, 'kind' | 'url' | 'secret' | 'tokenExpiresAt' | 'expiryTold'>> {
  const { kind, url, ...secret } = connection;
  const broker = kind === MQTT_KIND && brokerOf(connection);
  const target = broker ? { host: broker.host, port: portOf(broker) } : new URL(url);
  await guardFor(platform, user).check(target, 'connection.url');
  const sealed = sealSecret(platform.vault, user.id, sourceId, secret);
  return { kind, url, secret: sealed, tokenExpiresAt: tokenExpiryOf(connection), expiryTold: undefined };
}

function checkDevice(kind: SourceKind, device: string): void {
  const { pattern, description } = kind === MQTT_KIND ? TOPIC : TRACKERS[kind].deviceId;
  if (pattern.test(device)) return;
  throw new InputError(`device: must be ${description}. Testing the connection lists them.`, { field: 'device' });
}

type PolledDevice = Pick<PolledSource, 'kind' | 'url' | 'device'>;

/** Ignores case, as the OwnTracks Recorder does, except in a broker's topics. */
export function isSameDevice(a: PolledDevice, b: PolledDevice): boolean {
  if (a.kind !== b.kind || a.url !== b.url) return false;
  return a.kind === MQTT_KIND ? a.device === b.device : a.device.toLowerCase() === b.device.toLowerCase();
}

/** Whether a collector holds the source's subscription. */
export function isHeld({ holder, phase, dueAt }: PolledSource, now: number): boolean {
  return holder !== undefined && phase === 'resting' && dueAt > now;
}

async function refuseDuplicate(store: Store, userId: string, source: PolledSource): Promise<void> {
  const onServer = await store.values(polledSources, userId, { where: { url: source.url } });
  const other = onServer.find((each) => isSameDevice(each, source));
  if (other) throw new ConflictError(`device: is added already, as "${other.name}".`, { field: 'device' });
}

export async function createSource(
  platform: Platform,
  user: User,
  { connection, enabled, ...settings }: SourceSettings,
): Promise<PolledSource> {
  checkDevice(connection.kind, settings.device);
  const [id, now] = [newId(), platform.clock.now()];
  const source: PolledSource = {
    id,
    ...settings,
    ...(await sealConnection(platform, user, id, connection)),
    createdAt: now,
    status: enabled ? 'active' : 'paused',
    phase: 'resting',
    dueAt: now,
    cursor: newCursor(now),
    failures: 0,
  };
  await platform.store.transaction(async (transaction) => {
    await requireRoomForDevice(transaction, user.id);
    await refuseDuplicate(transaction, user.id, source);
    await transaction.put(polledSources, user.id, id, source);
  });
  return source;
}

export function requireSource(store: Store, userId: string, id: string): Promise<PolledSource> {
  return store.require(polledSources, userId, id, 'source');
}

/** Where reading goes on after a change. A server that has moved to another address still has the same track. */
function progressAfter(before: PolledSource, after: PolledSource, now: number): Partial<PolledSource> {
  const [wasPaused, isPaused] = [before.status === 'paused', after.status === 'paused'];
  const start = { startedAt: now, pausedAt: undefined };
  if (before.kind !== after.kind || before.device !== after.device)
    return { ...start, cursor: newCursor(now, wasPaused ? now : undefined) };
  if (wasPaused === isPaused) return {};
  if (isPaused) return { pausedAt: now };
  const { cursor, pausedAt } = before;
  return { ...start, cursor: pausedAt ? withPause(cursor, { from: pausedAt, to: now }) : newCursor(now, now) };
}

/** New credentials, or enabling, restart a stopped source, which then catches up. What a pause covered is never read. */
export async function changeSource(
  platform: Platform,
  user: User,
  id: string,
  { connection, enabled, ...settings }: Partial<SourceSettings>,
): Promise<PolledSource> {
  const userId = user.id;
  const sealed = connection && (await sealConnection(platform, user, id, connection));
  const changed = await platform.store.transaction(async (transaction) => {
    const before = await requireSource(transaction, userId, id);
    const after = { ...before, ...settings, ...sealed };
    const now = platform.clock.now();
    checkDevice(after.kind, after.device);
    if (!isSameDevice(before, after)) await refuseDuplicate(transaction, userId, after);
    if (enabled !== undefined) after.status = enabled ? 'active' : 'paused';
    else if (sealed && before.status === 'stopped') after.status = 'active';
    Object.assign(after, progressAfter(before, after, now));
    if (sealed || after.status !== before.status || after.device !== before.device) {
      // A fault that outlasts the change is found, and told of, afresh.
      Object.assign(after, UNTRIED);
      // A holder finds the change, and gives the subscription up.
      if (!isHeld(before, now)) after.dueAt = now;
      await dismissDeviceNotices(transaction, userId, id, ['source-stopped', 'silent-device']);
    } else if (after.intervalSeconds < before.intervalSeconds) {
      after.dueAt = Math.min(after.dueAt, now + after.intervalSeconds * SECOND);
    }
    if (after.tokenExpiresAt !== before.tokenExpiresAt)
      await dismissDeviceNotices(transaction, userId, id, ['source-expiring']);
    await transaction.put(polledSources, userId, id, after);
    return after;
  });
  const encryptionKey = connection?.encryptionKey;
  if (encryptionKey) await openKeptMessages(platform, userId, id, { encryptionKey });
  return changed;
}

export async function deleteSource(store: Store, userId: string, id: string): Promise<void> {
  await requireSource(store, userId, id);
  // A large backlog goes first, or the holder's next write would keep restarting a long transaction.
  await dropUnopened(store, userId, id);
  await store.transaction(async (transaction) => {
    await requireSource(transaction, userId, id);
    await transaction.remove(polledSources, userId, id);
    await dropUnopened(transaction, userId, id);
    await dismissDeviceNotices(transaction, userId, id);
  });
}
