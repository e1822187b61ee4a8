import type { User } from '@sojourn/accounts';
import { END_OF_TIME } from '@sojourn/core/time';
import { type Retained, retained } from './tables.ts';

type Keeper = Pick<User, 'historyDays' | 'keepsJournal'>;

export function keepsStays({ historyDays, keepsJournal }: Keeper): boolean {
  return keepsJournal === true || historyDays > 0;
}

/** A stay follows the history period, unless the user keeps their journal. */
export function stayRetention({ historyDays, keepsJournal }: Keeper, keptFrom: number): Retained {
  return keepsJournal ? { keptFrom, expiresAt: END_OF_TIME } : retained(keptFrom, historyDays);
}
