import type { Weekday } from '@sojourn/core/geo';
import { SECOND } from '@sojourn/core/time';
import { DUE_INDEX, type Table } from '@sojourn/store';

/** Dates such as 2026-03-04, both included. */
export interface DateRange {
  from: string;
  to: string;
}

/** All by the clocks and calendar of `timeZone`, which is the place's. */
export interface Schedule {
  /** `HH:MM`. */
  by: string;
  days: Weekday[];
  daysOff: DateRange[];
  skippedDate?: string;
  timeZone: string;
}

/** It is owned by the person expected, so it is in their export and goes with their account. */
export interface Expectation extends Schedule {
  id: string;
  userId: string;
  /** Absent for one that a user set for themselves, at a place of their own. */
  groupId?: string;
  placeId: string;
  setBy: string;
  createdAt: number;
  /** The earliest that has not been settled. Null where days off cover all that could come. */
  deadline: number | null;
  /** When to look at that deadline again, after a look that settled nothing. */
  deferredUntil?: number;
  /** A user's own deadline was missed, and they are still to be told of the arrival. */
  awaitsArrival?: true;
}

/** A fix taken just before the deadline has this long to come in. */
const UPLOAD_MS = 10 * SECOND;

export function checkTimeOf({ deadline, deferredUntil }: Expectation): number | null {
  return deadline === null ? null : (deferredUntil ?? deadline + UPLOAD_MS);
}

export const expectations: Table<Expectation, 'dueAt'> = {
  name: 'expectations',
  columns: {
    id: 'text',
    userId: 'text',
    groupId: 'text',
    placeId: 'text',
    setBy: 'text',
    createdAt: 'number',
    by: 'text',
    days: 'json',
    daysOff: 'json',
    skippedDate: 'text',
    timeZone: 'text',
    deadline: 'number or null',
    deferredUntil: 'number',
    awaitsArrival: 'boolean',
  },
  derived: { dueAt: checkTimeOf },
  indexes: [{ on: ['groupId'], whereSet: 'groupId' }, DUE_INDEX],
};
