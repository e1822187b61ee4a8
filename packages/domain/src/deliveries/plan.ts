import type { Platform } from '../platform.ts';
import type { User } from '../users/tables.ts';
import type { VisitRecord } from '../visits/tables.ts';

export type VisitEvent = 'arrival' | 'departure' | 'question' | 'correction';

/** Stores and queues what `event` owes to the user's destinations. Safe to repeat. */
export async function planDeliveries(
  _platform: Platform,
  _user: User,
  _visit: VisitRecord,
  _event: VisitEvent,
): Promise<void> {}

/** For a deleted visit: cancels what is unsent, forgets what was said, and with `undo` also takes posts down. */
export async function withdrawDeliveries(
  _platform: Platform,
  _userId: string,
  _visitId: string,
  _options: { undo: boolean },
): Promise<void> {}
