import type { Reading } from '@sojourn/core/geo';

/** Why an upload, or part of one, gave no fix, in words for the device's owner. */
export const REFUSALS = {
  'not-a-fix': 'Messages that hold no location, such as status reports. These are normal.',
  'no-position': 'Fixes with no usable position. Phones send these while they have no signal.',
  'no-time': 'Fixes whose time is missing or cannot be read.',
  unreadable: 'Uploads that are not in the format of the address they were sent to.',
  'too-large': 'Uploads above the size limit.',
  'wrong-key':
    "Encrypted messages that no key opened when they came. Entering the app's key here opens any that still wait.",
  'wrong-password': 'Uploads with a wrong or replaced password. Pair the phone again.',
  'too-fast': 'Uploads that came faster than one device may send. The app keeps them and tries again.',
} as const;
export type Refusal = keyof typeof REFUSALS;

/** The most in one batch: 25 times what any app sends. */
export const MAX_BATCH_FIXES = 25_000;
export const MAX_BATCH_BYTES = 4 * 1024 * 1024;
/** A body up to this size is quick to parse whatever it holds, so it needs no check of its complexity. */
export const ALWAYS_QUICK_BYTES = 4096;

export interface EncryptionKeys {
  encryptionKey: string | undefined;
  /** The previous key, with which the phone may have encrypted messages that are still queued. */
  formerKey?: string;
}

export interface Upload extends EncryptionKeys {
  body: string;
  /** The URL's query, without the question mark. */
  query: string;
  received: number;
}

export interface Contents {
  readings: Reading[];
  /** One for each part that was left out. */
  refusals: Refusal[];
  /** For a batch: the index of each refused part. */
  refusedIndexes?: number[];
  /** OwnTracks only: regions that the user made on the phone, and whether these are all of them. */
  ownRegions?: { ids: string[]; complete: boolean };
  /** OwnTracks only: the encrypted data, where no key opened it. */
  unopened?: string;
}

export interface Reply {
  status: number;
  /** JSON. */
  body: string;
  /** Names and values, in turn. */
  headers?: string[];
}

/** One way in which apps send locations. */
export interface Protocol {
  maxBodyBytes: number;
  /** Never throws. */
  read(upload: Upload): Contents;
  /**
   * The reply once the readings are durable. An app gets success even if parts were refused, or it would resend them
   * for ever.
   */
  reply(contents: Contents): Reply;
}

export function contentsOf(part: Reading | Refusal): Contents {
  return typeof part === 'string' ? { readings: [], refusals: [part] } : { readings: [part], refusals: [] };
}

/** Readings go in order of time, so that a batch sent newest first is not taken for late fixes. */
export function contentsOfBatch(parts: (Reading | Refusal)[]): Contents {
  return {
    readings: parts.filter((part) => typeof part !== 'string').sort((a, b) => a.time - b.time),
    refusals: parts.filter((part) => typeof part === 'string'),
    refusedIndexes: parts.flatMap((part, index) => (typeof part === 'string' ? [index] : [])),
  };
}
