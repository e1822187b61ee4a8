import { DUE_INDEX, type Table } from '@sojourn/store';

/** The past that some new or reshaped places have yet to take over. It may be too large for one transaction. */
export interface Takeover {
  id: string;
  placeIds: string[];
  /** The venue that the one place was made from. */
  venueId?: string;
  /** Later stays fall under the places' own rules. */
  createdAt: number;
  /** When maintenance carries on, after a crash or for a stay that was still under way. */
  dueAt: number;
}

export const takeovers: Table<Takeover> = {
  name: 'takeovers',
  columns: { id: 'text', placeIds: 'json', venueId: 'text', createdAt: 'number', dueAt: 'number' },
  indexes: [DUE_INDEX],
};
