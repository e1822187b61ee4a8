import type { QueueName } from '@sojourn/queue';
import type { Table } from '@sojourn/store';
import { EXPIRY_INDEX } from '@sojourn/store';
import type { Retained } from '../history/tables.ts';
import { RETAINED_COLUMNS } from '../history/tables.ts';

/** A message that kept failing. It belongs to the user whose data it holds, or to the system where that is unknown. */
export interface DeadLetter extends Retained {
  id: string;
  queue: QueueName;
  partition: number;
  /** Null for a user who keeps no history. */
  body: string | null;
  error: string;
}

export const deadLetters: Table<DeadLetter> = {
  name: 'dead_letters',
  columns: { id: 'text', queue: 'text', partition: 'number', body: 'text or null', error: 'text', ...RETAINED_COLUMNS },
  indexes: [EXPIRY_INDEX],
};
