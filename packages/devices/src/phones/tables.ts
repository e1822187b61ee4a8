import { DAY, HOUR } from '@sojourn/core/time';
import type { AppId } from '@sojourn/sources/push/apps';
import type { Refusal } from '@sojourn/sources/push/protocol';
import { type AnyTable, DUE_INDEX, EXPIRY_INDEX, type Table } from '@sojourn/store';
import { RETAINED_COLUMNS, type Retained } from '@sojourn/tracking';

/** `heardAt` is rewritten this rarely, so that a fix costs no write. */
export const HEARD_PRECISION_MS = HOUR;

/** What a phone was last told to watch. It holds no position. */
export interface SentRegions {
  /** The place in each of the phone's slots; null where one has been emptied. */
  slots: (string | null)[];
  digest: string;
  sentAt: number;
  /** The time in the message that was answered with them. If that comes again, the answer was lost. */
  answered: number;
  /** The version of the user's row, which changes with their places. */
  userVersion: number;
  /** There were more places than slots, so the choice depends on where the phone is. */
  partial: boolean;
}

export type Refusals = Partial<Record<Refusal, { count: number; lastAt: number }>>;

export function withRefusals(
  refusals: Refusals | undefined,
  counts: Iterable<[Refusal, number]>,
  now: number,
): Refusals | undefined {
  let sum = refusals;
  for (const [reason, count] of counts)
    sum = { ...sum, [reason]: { count: (sum?.[reason]?.count ?? 0) + count, lastAt: now } };
  return sum;
}

/** A phone or script that posts fixes. */
export interface Device {
  id: string;
  name: string;
  /** Only says which set-up to show: a credential works with every protocol. */
  app: AppId;
  createdAt: number;
  secretHash: string;
  /** After a rotation: works until the new secret is first used. */
  previousSecretHash?: string;
  /** Sealed. */
  encryptionKey?: string;
  /** Sealed too. It still opens what the phone had queued when the key was changed. */
  formerEncryptionKey?: string;
  sendRegions: boolean;
  regions?: SentRegions;
  /** Ids of the regions that the user made on the phone, which take up slots. */
  ownRegions?: string[];
  heardAt?: number;
  firstFixAt?: number;
  /** The user has been told of the silence since `heardAt`. */
  silenceTold?: boolean;
  refusals?: Refusals;
}

/** Due once a device has surely been silent for a day. */
export const devices: Table<Device, 'dueAt'> = {
  name: 'devices',
  columns: {
    id: 'text',
    name: 'text',
    app: 'text',
    createdAt: 'number',
    secretHash: 'text',
    previousSecretHash: 'text',
    encryptionKey: 'text',
    formerEncryptionKey: 'text',
    sendRegions: 'boolean',
    regions: 'json',
    ownRegions: 'json',
    heardAt: 'number',
    firstFixAt: 'number',
    silenceTold: 'boolean',
    refusals: 'json',
  },
  derived: {
    dueAt: ({ heardAt, silenceTold }) =>
      heardAt === undefined || silenceTold ? null : heardAt + HEARD_PRECISION_MS + DAY,
  },
  indexes: [DUE_INDEX],
};

/** OwnTracks messages that wait for their key, as the phone encrypted them. An id starts with its device's. */
export const unopenedMessages: Table<Retained & { sealed: string }> = {
  name: 'unopened_messages',
  columns: { sealed: 'text', ...RETAINED_COLUMNS },
  indexes: [EXPIRY_INDEX],
};

export const deviceTables: AnyTable[] = [devices, unopenedMessages];
