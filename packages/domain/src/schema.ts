import type { Schema } from '@sojourn/store/format';
import type { Table } from '@sojourn/store/table';
import { accountTables } from './accounts/tables.ts';
import { deliveryTables } from './deliveries/tables.ts';
import { deviceTables } from './devices/tables.ts';
import { historyTables } from './history/tables.ts';
import { importTables } from './imports/tables.ts';
import { operationTables } from './operations/tables.ts';
import { places } from './places/tables.ts';
import { pollingTables } from './polling/tables.ts';
import { heldFixes, tracks } from './tracking/tables.ts';
import { userTables } from './users/tables.ts';
import { visits } from './visits/tables.ts';
import { workerTables } from './workers/tables.ts';

/** Stands for the secret's fingerprint until a restore is complete, so that no service can start on half of one. */
export const RESTORING = 'restoring';
/** The same, for a reset of the secret. */
export const RESETTING = 'resetting';

export const installation: Table<{ fingerprint: string }> = { name: 'installation' };

/** Backups and account deletion work from this list, so every table must be in it. */
export const schema: Schema = {
  tables: [
    installation,
    ...userTables,
    ...accountTables,
    places,
    ...deviceTables,
    ...pollingTables,
    heldFixes,
    tracks,
    visits,
    ...historyTables,
    ...deliveryTables,
    ...importTables,
    ...workerTables,
    ...operationTables,
  ],
  migrations: [],
};
