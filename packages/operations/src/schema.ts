import { accountTables } from '@sojourn/accounts/sign-in/tables';
import { userTables } from '@sojourn/accounts/users/tables';
import { deliveryTables } from '@sojourn/delivery/tables';
import { deviceTables } from '@sojourn/devices/phones/tables';
import { pollingTables } from '@sojourn/devices/polling/tables';
import { importTables } from '@sojourn/journal/imports/tables';
import { deletedVisits, visits } from '@sojourn/journal/tables';
import { places } from '@sojourn/places/tables';
import { clockRecords } from '@sojourn/platform/expiry-clock';
import { workerTables } from '@sojourn/platform/workers/tables';
import { cleanups } from '@sojourn/privacy/tables';
import type { AnyTable, Table } from '@sojourn/store/table';
import { deadLetters } from '@sojourn/tracking/dead-letters/tables';
import { historyTables } from '@sojourn/tracking/history/tables';
import { tracks } from '@sojourn/tracking/tables';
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
  places,
  ...deviceTables,
  ...pollingTables,
  tracks,
  visits,
  deletedVisits,
  ...historyTables,
  ...deliveryTables,
  ...importTables,
  cleanups,
  ...workerTables,
  clockRecords,
  deadLetters,
  ...operationTables,
];
