import { markerOf, markUserChanged, users } from '@sojourn/accounts';
import {
  type ChangeWatcher,
  changeWatcherOf,
  devices,
  encryptionKeysOf,
  type Login,
  readLogin,
} from '@sojourn/devices';
import type { Platform } from '@sojourn/platform';
import { hashSecret, secretMatches } from '@sojourn/runtime/tokens';
import type { EncryptionKeys } from '@sojourn/sources/push/protocol';
import { LRUCache } from 'lru-cache';
import { GroupStandings } from '../groups/standings.ts';
import type { Activity, RecordedActivity } from './activity.ts';
import { Allowance } from './allowance.ts';
import { type RegionSummary, summariseRegions } from './regions.ts';

const MAX_CACHED_DEVICES = 1_000_000;
/** Fixes a second, so that one person's phone cannot use up their group's rate. */
const PERSON_RATE = 10;

/** What an upload needs to know of a device and its user. It holds no password. */
export interface Sender extends EncryptionKeys, RecordedActivity {
  userId: string;
  deviceId: string;
  userVersion: number;
  suspended: boolean;
  credentialHash: string;
  regions: RegionSummary;
  allowance: Allowance;
  /** Set for one of an application's people, whose fixes count against their group's allowances too. */
  group: { id: string; allowances: Allowance[] } | undefined;
  marker: number;
  /** From before the rows were read, so that a change during the read invalidates the entry too. */
  markerVersion: number | undefined;
}

export type Denial = 'unknown' | 'suspended';

/** Tells who sent a credential. A device's last good one is cached until its user's change marker is rewritten. */
export class Senders {
  readonly #platform: Platform;
  readonly #activity: Activity;
  readonly #changes: ChangeWatcher;
  readonly #groups: GroupStandings;
  // `max` would allocate room for every entry at the start.
  readonly #byCredential = new LRUCache<string, Sender>({
    maxSize: MAX_CACHED_DEVICES,
    sizeCalculation: () => 1,
    dispose: ({ deviceId }) => this.#byDevice.delete(deviceId),
  });
  /** A credential has many spellings. This keeps each device to one entry and one allowance. */
  readonly #byDevice = new Map<string, Sender>();

  constructor(platform: Platform, activity: Activity) {
    this.#platform = platform;
    this.#activity = activity;
    this.#groups = new GroupStandings(platform);
    this.#changes = changeWatcherOf(platform.database);
  }

  /** Throws during an outage, which must never pass for a wrong password. */
  async identify(credential: string): Promise<Sender | Denial> {
    if (!this.#changes.isFresh()) await this.#changes.refresh();
    const hash = hashSecret(credential);
    // Phones take turns, so noting which was used last would cost time and keep no more of them.
    const cached = this.#byCredential.peek(hash);
    const sender = cached && this.#isUnchanged(cached) ? cached : await this.#load(readLogin(credential), hash);
    if (!sender) return 'unknown';
    if (sender.suspended) return 'suspended';
    if (sender.group) {
      const standing = this.#groups.cached(sender.group.id) ?? (await this.#groups.load(sender.group.id));
      if (typeof standing === 'string') return standing;
      sender.group.allowances = standing;
    }
    return sender;
  }

  /** False where the sender must be identified again. */
  isCurrent(sender: Sender): boolean {
    const { group } = sender;
    if (group && this.#groups.cached(group.id) !== group.allowances) return false;
    return this.#changes.isFresh() && this.#isUnchanged(sender);
  }

  #isUnchanged({ marker, markerVersion }: Sender): boolean {
    return this.#changes.versionOf(marker) === markerVersion;
  }

  /** Undefined unless the login is right. */
  async #load(login: Login | undefined, credentialHash: string): Promise<Sender | undefined> {
    if (!login) return undefined;
    const { userId, deviceId, password } = login;
    const { store, vault } = this.#platform;
    const marker = markerOf(userId);
    const markerVersion = this.#changes.versionOf(marker);
    const [device, user] = await Promise.all([store.get(devices, userId, deviceId), store.row(users, userId, userId)]);
    if (!device || !user) return undefined;
    const { encryptionKey, formerKey } = encryptionKeysOf(vault, userId, device);
    const { person } = user.value;
    const sender: Sender = {
      // The login's ids are slices of the credential, which they would keep in memory.
      userId: user.id,
      deviceId: device.id,
      userVersion: user.version,
      suspended: user.value.suspended ?? false,
      credentialHash,
      encryptionKey,
      formerKey,
      heardAt: device.silenceTold ? 0 : (device.heardAt ?? 0),
      hasSentFix: device.firstFixAt !== undefined,
      regions: summariseRegions(device),
      allowance: this.#byDevice.get(deviceId)?.allowance ?? new Allowance(person && PERSON_RATE),
      group: person && { id: person.groupId, allowances: [] },
      marker,
      markerVersion,
    };
    const { secretHash, previousSecretHash } = device;
    const isNewest = secretMatches(password, secretHash);
    if (!isNewest && !(previousSecretHash && secretMatches(password, previousSecretHash))) {
      this.#activity.refused(this.#byDevice.get(deviceId) ?? sender, ['wrong-password']);
      return undefined;
    }
    // Before it is cached, so that a failure is tried again with the next upload.
    if (isNewest && previousSecretHash && !sender.suspended) await this.#finishRotation(sender, secretHash);
    this.#remember(sender);
    return sender;
  }

  #remember(sender: Sender): void {
    const earlier = this.#byDevice.get(sender.deviceId);
    if (earlier) this.#byCredential.delete(earlier.credentialHash);
    this.#byCredential.set(sender.credentialHash, sender);
    this.#byDevice.set(sender.deviceId, sender);
  }

  async #finishRotation({ userId, deviceId }: Sender, secretHash: string): Promise<void> {
    await this.#platform.store.transaction(async (transaction) => {
      const device = await transaction.get(devices, userId, deviceId);
      if (device?.secretHash !== secretHash || !device.previousSecretHash) return;
      await transaction.put(devices, userId, deviceId, { ...device, previousSecretHash: undefined });
      await markUserChanged(transaction, userId);
    });
    this.#changes.distrust();
  }
}
