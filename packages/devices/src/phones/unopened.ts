import { getUser } from '@sojourn/accounts/users/users';
import { notifyUser } from '@sojourn/delivery/notices';
import type { Platform } from '@sojourn/platform/platform';
import { derivedId } from '@sojourn/runtime/tokens';
import { readEncrypted } from '@sojourn/sources/push/owntracks';
import type { Where } from '@sojourn/store/query';
import { sortableTime } from '@sojourn/store/table';
import { retained } from '@sojourn/tracking/history/tables';
import { publishFixes } from '@sojourn/tracking/inputs';
import { encryptionKeysOf } from './keys.ts';
import { type Device, devices, unopenedMessages } from './tables.ts';

/** Three weeks at a fix a minute. */
const MOST_UNOPENED = 30_000;
/** A location takes under 2 kB, unless it has a photo. */
const LONGEST_UNOPENED = 64 * 1024;
/** Few enough that opening them holds up no other work. */
const MESSAGES_A_PAGE = 100;

function rangeOf(deviceId: string): Where<'id'> {
  return { id: { gte: `${deviceId} `, lt: `${deviceId}!` } };
}

/**
 * Tries the device's keys on the messages that none had opened, and queues their fixes. A message goes only once its
 * fix is durable, so this is safe to repeat.
 */
export async function openKeptMessages(platform: Platform, userId: string, device: Device): Promise<void> {
  const { store, vault } = platform;
  const keys = encryptionKeysOf(vault, userId, device);
  for await (const rows of store.pages(unopenedMessages, userId, {
    where: rangeOf(device.id),
    limit: MESSAGES_A_PAGE,
  })) {
    const received = Date.now();
    const opened = rows
      .map(({ id, value }) => ({ id, ...readEncrypted(value.sealed, keys) }))
      .filter(({ unopened }) => unopened === undefined);
    const fixes = opened
      .flatMap(({ readings }) => readings)
      .map((reading) => ({ ...reading, device: device.id, received }));
    await publishFixes(platform, userId, fixes);
    await Promise.all(opened.map(({ id }) => store.remove(unopenedMessages, userId, id)));
    if (fixes.length > 0) {
      await store.update(devices, userId, device.id, (stored) =>
        stored && stored.firstFixAt === undefined ? { ...stored, firstFixAt: received } : undefined,
      );
    }
  }
}

/**
 * Keeps a message that the keys of `device` did not open, for as long as the user's history. Leaving it on the
 * phone is the last resort, since iOS encrypts as it queues and holds back every later fix. False where there is no room.
 */
export async function keepUnopened(
  platform: Platform,
  userId: string,
  device: Device,
  sealed: string,
): Promise<boolean> {
  const { store } = platform;
  const [user, count] = await Promise.all([
    getUser(store, userId),
    store.count(unopenedMessages, userId, rangeOf(device.id)),
  ]);
  if (count === 0) {
    await notifyUser(platform, userId, {
      key: `wrong-key ${device.id} ${device.encryptionKey}`,
      kind: 'wrong-key',
      text: `"${device.name}" encrypts with a key that Sojourn does not have, so it cannot check you in. Enter the app's key for it under Devices. Its messages wait for that as long as you keep history.`,
    });
  }
  if (!user?.historyDays) return true;
  if (count >= MOST_UNOPENED || sealed.length > LONGEST_UNOPENED) return false;
  const now = Date.now();
  const id = `${device.id} ${sortableTime(now)} ${derivedId(sealed)}`;
  await store.put(unopenedMessages, userId, id, { sealed, ...retained(now, user.historyDays) });
  // A key that was set meanwhile has not been tried on this message.
  const current = await store.get(devices, userId, device.id);
  if (current && current.encryptionKey !== device.encryptionKey) await openKeptMessages(platform, userId, current);
  return true;
}

export function dropUnopened({ store }: Platform, userId: string, deviceId: string): Promise<void> {
  return store.removeWhere(unopenedMessages, userId, rangeOf(deviceId));
}
