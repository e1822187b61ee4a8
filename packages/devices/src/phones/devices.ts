import { markUserChanged, type User } from '@sojourn/accounts';
import { dismissDeviceNotices } from '@sojourn/delivery';
import type { Platform } from '@sojourn/platform';
import { hashSecret, newId, newSecret } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store';
import { waitForCollectors } from './change-watcher.ts';
import { encryptionKeysOf, sealKey } from './keys.ts';
import { requireRoomForDevice } from './room.ts';
import { type Device, devices } from './tables.ts';
import { dropUnopened, openKeptMessages } from './unopened.ts';

export interface DeviceSettings extends Pick<Device, 'name' | 'app' | 'sendRegions'> {
  /** Null for none. */
  encryptionKey: string | null;
}

/** The password itself is given only once: what is stored is its hash. */
export interface PairedDevice {
  device: Device;
  password: string;
}

export async function createDevice(
  { store, vault, clock }: Pick<Platform, 'store' | 'vault' | 'clock'>,
  user: User,
  settings: DeviceSettings,
): Promise<PairedDevice> {
  const [id, password] = [newId(), newSecret()];
  const encryptionKey = sealKey(vault, user.id, id, settings.encryptionKey);
  const device: Device = { ...settings, id, encryptionKey, createdAt: clock.now(), secretHash: hashSecret(password) };
  await store.transaction(async (transaction) => {
    await requireRoomForDevice(transaction, user.id);
    await transaction.put(devices, user.id, id, device);
  });
  return { device, password };
}

export function requireDevice(store: Store, userId: string, id: string): Promise<Device> {
  return store.require(devices, userId, id, 'device');
}

async function changeDevice(
  platform: Platform,
  userId: string,
  id: string,
  change: (device: Device) => Device,
): Promise<Device> {
  const device = await platform.store.transaction(async (transaction) => {
    const changed = change(await requireDevice(transaction, userId, id));
    await transaction.put(devices, userId, id, changed);
    await markUserChanged(transaction, userId);
    return changed;
  });
  await waitForCollectors(platform);
  return device;
}

/** A key that is given is tried on the messages that wait for one, also where it is the same as before. */
export async function configureDevice(
  platform: Platform,
  userId: string,
  id: string,
  { encryptionKey: key, ...settings }: Partial<DeviceSettings>,
): Promise<Device> {
  const { vault } = platform;
  const changed = await changeDevice(platform, userId, id, (device) => {
    if (key === undefined || key === encryptionKeysOf(vault, userId, device).encryptionKey)
      return { ...device, ...settings };
    const formerEncryptionKey = device.encryptionKey ?? device.formerEncryptionKey;
    return { ...device, ...settings, encryptionKey: sealKey(vault, userId, id, key), formerEncryptionKey };
  });
  if (key) await openKeptMessages(platform, userId, id, encryptionKeysOf(vault, userId, changed));
  return changed;
}

/** With `keepOld`, the password that the phone has works until the new one is used, so that it drops no fix. */
export async function rotatePassword(
  platform: Platform,
  userId: string,
  id: string,
  { keepOld }: { keepOld: boolean },
): Promise<PairedDevice> {
  const password = newSecret();
  const device = await changeDevice(platform, userId, id, (current) => ({
    ...current,
    secretHash: hashSecret(password),
    previousSecretHash: keepOld ? (current.previousSecretHash ?? current.secretHash) : undefined,
  }));
  return { device, password };
}

export async function deleteDevice(platform: Platform, userId: string, id: string): Promise<void> {
  // A large backlog goes first, or the phone's next message would keep restarting a long transaction.
  await dropUnopened(platform.store, userId, id);
  await platform.store.transaction(async (transaction) => {
    await requireDevice(transaction, userId, id);
    await transaction.remove(devices, userId, id);
    await dropUnopened(transaction, userId, id);
    await dismissDeviceNotices(transaction, userId, id);
    await markUserChanged(transaction, userId);
  });
  await waitForCollectors(platform);
}
