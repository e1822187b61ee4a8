import type { Venue } from '@sojourn/core/geo';
import { EXPIRY_INDEX, type Store, type Table } from '@sojourn/store';

/** The provider's answer for one square of the grid. It tells roughly where its user has been. */
export interface LookUp {
  /** The square's centre. */
  id: string;
  venues: Venue[];
  askedAt: number;
  expiresAt: number;
}

export const lookUps: Table<LookUp> = {
  name: 'venue_look_ups',
  columns: { id: 'text', venues: 'json', askedAt: 'number', expiresAt: 'number' },
  indexes: [{ on: ['owner', 'askedAt'] }, EXPIRY_INDEX],
  transient: true,
};

/** One system row, through which all processes share the provider's patience. */
export const lookUpTurns: Table<{ nextAt: number }> = {
  name: 'venue_look_up_turns',
  columns: { nextAt: 'number' },
  transient: true,
};

/** For whatever takes back where a user has been. An answer serves stays of any time, so all of them go. */
export function forgetLookUps(store: Store, userId: string): Promise<void> {
  return store.removeWhere(lookUps, userId);
}
