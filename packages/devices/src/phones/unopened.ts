import { getUser } from '@sojourn/accounts';
import { dismissDeviceNotices, notifyUser } from '@sojourn/delivery';
import { inTransaction, type Platform } from '@sojourn/platform';
import { derivedId } from '@sojourn/runtime/tokens';
import { readEncrypted } from '@sojourn/sources/push/owntracks';
import type { EncryptionKeys } from '@sojourn/sources/push/protocol';
import { type Store, sortableTime, type Where } from '@sojourn/store';
import { publishFixes, retained } from '@sojourn/tracking';
import { connectionOf } from '../polling/secrets.ts';
import { polledSources } from '../polling/tables.ts';
import { encryptionKeysOf } from './keys.ts';
import { devices, unopenedMessages } from './tables.ts';

/** Three weeks at a fix a minute. */
const MAX_UNOPENED_MESSAGES = 30_000;
/** A location takes under 2 kB, unless it has a photo. */
const MAX_UNOPENED_CHARACTERS = 64 * 1024;
/** Few enough that opening them holds up no other work. */
const MESSAGES_PER_PAGE = 100;

/** A phone, or a source that subscribes to one. */
interface Sender {
  id: string;
  name: string;
  keys: EncryptionKeys;
  /** Changes with the key. */
  sealedKey: string | undefined;
  rewrite(): Promise<void>;
}

async function findSender({ store, vault }: Platform, userId: string, id: string): Promise<Sender | undefined> {
  const device = await store.get(devices, userId, id);
  if (device) {
    const rewrite = (): Promise<void> => store.put(devices, userId, id, device);
    const keys = encryptionKeysOf(vault, userId, device);
    return { id, name: device.name, keys, sealedKey: device.encryptionKey, rewrite };
  }
  const source = await store.get(polledSources, userId, id);
  if (!source) return undefined;
  const rewrite = (): Promise<void> => store.put(polledSources, userId, id, source);
  const keys = { encryptionKey: connectionOf(vault, userId, source).encryptionKey };
  return { id, name: source.name, keys, sealedKey: source.secret, rewrite };
}

function rangeOf(deviceId: string): Where<'id'> {
  return { id: { gte: `${deviceId} `, lt: `${deviceId}!` } };
}

/**
 * Tries the device's keys on the messages that none had opened, and queues their fixes. A message goes only once its
 * fix is durable, so this is safe to repeat.
 */
export async function openKeptMessages(
  platform: Platform,
  userId: string,
  deviceId: string,
  keys: EncryptionKeys,
): Promise<void> {
  const { store, clock } = platform;
  let [hasWaiting, hasOpened] = [false, false];
  for await (const rows of store.pages(unopenedMessages, userId, {
    where: rangeOf(deviceId),
    limit: MESSAGES_PER_PAGE,
  })) {
    const received = clock.now();
    const opened = rows
      .map(({ id, value }) => ({ id, ...readEncrypted(value.sealed, keys) }))
      .filter(({ unopened }) => unopened === undefined);
    hasWaiting = true;
    hasOpened ||= opened.length > 0;
    const fixes = opened
      .flatMap(({ readings }) => readings)
      .map((reading) => ({ ...reading, device: deviceId, received }));
    await publishFixes(platform, userId, fixes);
    await store.transaction(async (transaction) => {
      for (const { id } of opened) await transaction.remove(unopenedMessages, userId, id);
      await transaction.update(devices, userId, deviceId, (stored) =>
        stored && fixes.length > 0 && stored.firstFixAt === undefined ? { ...stored, firstFixAt: received } : undefined,
      );
    });
  }
  if (hasWaiting && !hasOpened) return;
  await store.transaction((transaction) => dismissDeviceNotices(transaction, userId, deviceId, ['wrong-key']));
}

/**
 * Keeps a message that the device's cached keys did not open, for as long as the user's history. Leaving it on the
 * phone is the last resort, since iOS encrypts as it queues and holds back every later fix. False where there is no room.
 */
export async function keepUnopened(
  platform: Platform,
  userId: string,
  deviceId: string,
  sealed: string,
): Promise<boolean> {
  const now = platform.clock.now();
  const { hasRoom, readings = [] } = await inTransaction(platform, async (transaction) => {
    const { store } = transaction;
    const [user, device] = await Promise.all([getUser(store, userId), findSender(transaction, userId, deviceId)]);
    if (!user || !device) return { hasRoom: true };
    // The key may have been set since the collector cached the device.
    const { readings, unopened } = readEncrypted(sealed, device.keys);
    if (unopened === undefined) return { hasRoom: true, readings };
    const count = await store.count(unopenedMessages, userId, rangeOf(deviceId));
    if (count === 0) await tellOfWrongKey(transaction, userId, device);
    if (user.historyDays === 0) return { hasRoom: true };
    if (count >= MAX_UNOPENED_MESSAGES || sealed.length > MAX_UNOPENED_CHARACTERS) return { hasRoom: false };
    const id = `${deviceId} ${sortableTime(now)} ${derivedId(sealed)}`;
    await store.put(unopenedMessages, userId, id, { sealed, ...retained(now, user.historyDays) });
    // Rewriting the device makes its deletion start over, and so find this message.
    await device.rewrite();
    return { hasRoom: true };
  });
  const fixes = readings.map((reading) => ({ ...reading, device: deviceId, received: now }));
  await publishFixes(platform, userId, fixes);
  return hasRoom;
}

function tellOfWrongKey(platform: Platform, userId: string, { id, name, sealedKey }: Sender): Promise<void> {
  return notifyUser(platform, userId, {
    key: `wrong-key ${id} ${sealedKey}`,
    kind: 'wrong-key',
    deviceId: id,
    text: `"${name}" encrypts with a key that Sojourn does not have, so it cannot check you in. Enter the app's key for it under Devices. Its messages wait for that as long as you keep history.`,
  });
}

export function dropUnopened(store: Store, userId: string, deviceId: string): Promise<void> {
  return store.removeWhere(unopenedMessages, userId, rangeOf(deviceId));
}
