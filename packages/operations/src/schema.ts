import { accountTables, userTables } from '@sojourn/accounts';
import { stayTasks, takeovers, visitSearches } from '@sojourn/checkins';
import { deliveryTables } from '@sojourn/delivery';
import { deviceTables, pollingTables } from '@sojourn/devices';
import { applicationTables, expectations, groupTables } from '@sojourn/groups';
import { deletedVisits, importTables, visits } from '@sojourn/journal';
import { placeChanges, places } from '@sojourn/places';
import { clockRecords, workerTables } from '@sojourn/platform';
import { cleanups } from '@sojourn/privacy';
import type { AnyTable, Table } from '@sojourn/store';
import { deadLetters, historyTables, journalAppends, journalHeads, tracks } from '@sojourn/tracking';
import { catalogueTables, lookUps, lookUpTurns, ownVenues } from '@sojourn/venues';
import { operationTables } from './tables.ts';

/** Stands for the secret's fingerprint until a restore is complete, so that no service can start on half of one. */
export const RESTORING = 'restoring';
/** The same, for a reset of the secret. */
export const RESETTING = 'resetting';

export const installation: Table<{ fingerprint: string }> = { name: 'installation', columns: { fingerprint: 'text' } };

/** Backups, exports and account deletion work from this list, so every table must be in it. */
export const ALL_TABLES: AnyTable[] = [
  installation,
  ...userTables,
  ...accountTables,
  ...groupTables,
  expectations,
  ...applicationTables,
  places,
  placeChanges,
  takeovers,
  ownVenues,
  lookUps,
  lookUpTurns,
  ...catalogueTables,
  ...deviceTables,
  ...pollingTables,
  tracks,
  journalAppends,
  journalHeads,
  visits,
  deletedVisits,
  visitSearches,
  stayTasks,
  ...historyTables,
  ...deliveryTables,
  ...importTables,
  cleanups,
  ...workerTables,
  clockRecords,
  deadLetters,
  ...operationTables,
];
