import { DUE_INDEX, type Table } from '@sojourn/store';

/** Work on a stay under way that the processor leaves to maintenance. It holds no position. */
export interface StayTask {
  /** The stay's id, or for `follow` the visit's. */
  id: string;
  /** To ask about the stay or check in there, or to keep its visit open for as long as it lasts. */
  kind: 'announce' | 'follow';
  /** When the person was last known to be there. Null until a phone has reported a check-in by hand. */
  seenAt: number | null;
  dueAt: number;
}

export const stayTasks: Table<StayTask> = {
  name: 'stay_tasks',
  columns: { id: 'text', kind: 'text', seenAt: 'number or null', dueAt: 'number' },
  indexes: [DUE_INDEX],
};
