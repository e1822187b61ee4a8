import { users } from '@sojourn/accounts/users/tables';
import { CREDENTIAL_TRUST_MS, CREDENTIALS_TOPIC, readLogin } from '@sojourn/devices/phones/credentials';
import { encryptionKeysOf } from '@sojourn/devices/phones/keys';
import { type Device, devices } from '@sojourn/devices/phones/tables';
import type { Platform } from '@sojourn/platform/platform';
import { secretMatches } from '@sojourn/runtime/tokens';
import type { EncryptionKeys } from '@sojourn/sources/push/protocol';
import { LRUCache } from 'lru-cache';
import type { Activity } from './activity.ts';
import { Allowance } from './allowance.ts';

const MOST_REMEMBERED = 50_000;

/** A device that has shown its password, as it was stored a moment ago. */
export interface Sender extends EncryptionKeys {
  userId: string;
  userVersion: number;
  device: Device;
  allowance: Allowance;
}

export type Denial = 'unknown' | 'suspended';

/** What was read since one moment. It is dropped whole, so a read that straddles a change lands in a dead one. */
interface Generation {
  trustedUntil: number;
  byCredential: Map<string, Sender>;
}

function newGeneration(): Generation {
  return { trustedUntil: performance.now() + CREDENTIAL_TRUST_MS, byCredential: new Map() };
}

/** Tells who sent a credential, from a short and bounded memory or else from the store. */
export class Senders {
  readonly stop: () => void;
  readonly #platform: Platform;
  readonly #activity: Activity;
  readonly #allowances = new LRUCache<string, Allowance>({ max: MOST_REMEMBERED, memoMethod: () => new Allowance() });
  #generation = newGeneration();

  constructor(platform: Platform, activity: Activity) {
    this.#platform = platform;
    this.#activity = activity;
    this.stop = platform.queue.listen(CREDENTIALS_TOPIC, () => this.#forget());
  }

  remembered(credential: string): Sender | undefined {
    return this.#current().byCredential.get(credential);
  }

  /** Throws during an outage, which must never pass for a wrong password. */
  async lookUp(credential: string): Promise<Sender | Denial> {
    const login = readLogin(credential);
    if (!login) return 'unknown';
    const { store, vault } = this.#platform;
    const { userId, deviceId, password } = login;
    const { byCredential } = this.#current();
    const [device, user] = await Promise.all([store.get(devices, userId, deviceId), store.row(users, userId, userId)]);
    if (!device || !user) return 'unknown';
    const { secretHash, previousSecretHash } = device;
    const isNewest = secretMatches(password, secretHash);
    if (!isNewest && !(previousSecretHash && secretMatches(password, previousSecretHash))) {
      this.#activity.refused(userId, deviceId, ['wrong-password']);
      return 'unknown';
    }
    if (user.value.suspended) return 'suspended';
    if (isNewest && previousSecretHash) await this.#finishRotation(userId, device);
    const sender: Sender = {
      userId,
      userVersion: user.version,
      device,
      ...encryptionKeysOf(vault, userId, device),
      allowance: this.#allowances.memo(deviceId),
    };
    if (byCredential.size < MOST_REMEMBERED) byCredential.set(credential, sender);
    return sender;
  }

  async #finishRotation(userId: string, { id, secretHash }: Device): Promise<void> {
    await this.#platform.store.update(devices, userId, id, (device) =>
      device?.secretHash === secretHash ? { ...device, previousSecretHash: undefined } : undefined,
    );
    this.#forget();
  }

  #forget(): void {
    this.#generation = newGeneration();
  }

  #current(): Generation {
    if (performance.now() >= this.#generation.trustedUntil) this.#forget();
    return this.#generation;
  }
}
