import type { Vault } from '@sojourn/runtime/vault';
import type { EncryptionKeys } from '@sojourn/sources/push/protocol';
import type { Device } from './tables.ts';

function keyContext(userId: string, deviceId: string): string {
  return `device key ${userId} ${deviceId}`;
}

export function sealKey(vault: Vault, userId: string, deviceId: string, key: string | null): string | undefined {
  return key === null ? undefined : vault.seal(key, keyContext(userId, deviceId));
}

export function encryptionKeysOf(vault: Vault, userId: string, device: Device): EncryptionKeys {
  const open = (sealed: string | undefined): string | undefined =>
    sealed && vault.open<string>(sealed, keyContext(userId, device.id));
  return { encryptionKey: open(device.encryptionKey), formerKey: open(device.formerEncryptionKey) };
}
