import { DAY } from '@sojourn/core/time';
import { type AnyTable, EXPIRY_INDEX, type Table } from '@sojourn/store';
import { RETAINED_COLUMNS, type Retained } from '@sojourn/tracking';

/** An operator's request to see coordinates or place names. It belongs to the user whose they were. */
export interface Reveal extends Retained {
  id: string;
  tool: string;
  /** Absent where everyone's were asked for. */
  userId?: string;
  /** Absent on the command line, which has no account. */
  adminId?: string;
}

export const reveals: Table<Reveal> = {
  name: 'reveals',
  columns: { id: 'text', tool: 'text', userId: 'text', adminId: 'text', ...RETAINED_COLUMNS },
  indexes: [EXPIRY_INDEX],
};

/** System rows, one for each hour and label, such as `webhook sent`. */
export const deliveryTallies: Table<{ hour: number; label: string; count: number }, 'expiresAt'> = {
  name: 'delivery_tallies',
  columns: { hour: 'number', label: 'text', count: 'number' },
  derived: { expiresAt: ({ hour }) => hour + DAY },
  indexes: [EXPIRY_INDEX],
  transient: true,
};

export const operationTables: AnyTable[] = [reveals, deliveryTallies];
