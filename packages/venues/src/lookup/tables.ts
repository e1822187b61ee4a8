import type { Position, Venue } from '@sojourn/core/geo';
import { EXPIRY_INDEX, type Store, type Table } from '@sojourn/store';

/** The provider's answer for one square of the grid, whose centre is the position. It tells where its user has been. */
export interface LookUp extends Position {
  venues: Venue[];
  expiresAt: number;
}

export const lookUps: Table<LookUp> = {
  name: 'venue_look_ups',
  columns: { lat: 'number', lon: 'number', venues: 'json', expiresAt: 'number' },
  indexes: [EXPIRY_INDEX],
  transient: true,
};

/** For whatever takes back where a user has been. The answers have no times, so all of them go. */
export function forgetLookUps(store: Store, userId: string): Promise<void> {
  return store.removeWhere(lookUps, userId);
}
