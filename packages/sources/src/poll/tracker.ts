import type { Reading } from '@sojourn/core/geo';
import type { TimeRange } from '@sojourn/core/time';
import type { Refusal } from '../push/protocol.ts';
import type { Report, Zone } from './zones.ts';

/** One GET, and how to read its JSON. `read` gives undefined for a reply that this kind of server never sends. */
export interface Question<Answer> {
  path: string;
  query?: Record<string, string>;
  read(json: unknown): Answer | undefined;
}

export const POSITION_KINDS = ['coordinates', 'zones', 'none'] as const;

export interface TrackedDevice {
  id: string;
  name: string;
  lastSeenAt: number | undefined;
  /** What the server now knows of where it is. */
  position: (typeof POSITION_KINDS)[number];
  /** On a broker: its messages are encrypted, and not with the key that was given. */
  needsKey?: boolean;
}

/** One kind of server that already holds a person's locations. */
export interface Tracker {
  name: string;
  deviceId: { pattern: RegExp; description: string };
  devices: Question<TrackedDevice[]>;
  /** Everything recorded in the range, in one request. It may well be empty for a device that does not exist. */
  history(deviceId: string, range: TimeRange): Question<Report[]>;
  zones?: Question<Zone[]>;
  /**
   * Whether an error reply other than 401 or 403 rejects the credentials or the device, for servers that say so only in
   * the body.
   */
  refuses?(status: number, body: string): 'credentials' | 'device' | undefined;
  /** When a token stops working, where the token itself says so. */
  tokenExpiry?(token: string): number | undefined;
}

export function usable(parts: (Reading | Refusal)[]): Reading[] {
  return parts.filter((part) => typeof part !== 'string');
}

/** Ignores case, as the OwnTracks Recorder lists devices in lower case but accepts any. */
export function isListed(devices: Pick<TrackedDevice, 'id'>[], deviceId: string): boolean {
  return devices.some(({ id }) => id.toLowerCase() === deviceId.toLowerCase());
}
