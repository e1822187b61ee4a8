import type { Reading } from '@sojourn/core/fix';
import type { PlaceDraft } from '@sojourn/core/place';
import type { TimeRange } from '@sojourn/core/time';
import type { Refusal } from '../push/protocol.ts';

/** One GET, and how to read its JSON. `read` gives undefined for a reply that this kind of server never sends. */
export interface Question<Answer> {
  path: string;
  query?: Record<string, string>;
  read(json: unknown): Answer | undefined;
}

export interface TrackedDevice {
  id: string;
  name: string;
  lastSeenAt: number | undefined;
}

/** One kind of server that already holds a person's locations. */
export interface Tracker {
  name: string;
  deviceId: { pattern: RegExp; description: string };
  devices: Question<TrackedDevice[]>;
  /** Everything recorded in the range, in one request. */
  history(deviceId: string, range: TimeRange): Question<Reading[]>;
  places?: Question<PlaceDraft[]>;
  /** Whether a reply other than 401 or 403 refuses the credentials. */
  rejects?(status: number, body: string): boolean;
}

export function usable(parts: (Reading | Refusal)[]): Reading[] {
  return parts.filter((part) => typeof part !== 'string');
}
