import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '@sojourn/core/time';
import { UnavailableError } from '@sojourn/runtime/errors';
import type { Log } from '@sojourn/runtime/log';
import { repeat } from '@sojourn/runtime/repeat';
import { newId } from '@sojourn/runtime/tokens';
import type { Database, Store } from '@sojourn/store';
import { formats, markMigrating, readFormatVersion, SYSTEM } from '@sojourn/store';

const HEARTBEAT_MS = SECOND;
const ABANDONED_AFTER_MS = 10 * SECOND;
const POLL_MS = 200;

/** What a migration keeps across crashes. It lies in the `format` table, which is the same in both formats. */
export interface MigrationState {
  /** Of the data's secret. */
  fingerprint: string | undefined;
  /** Once set it stays, so that a password is never converted without the second factor that guards it. */
  isSecretLost: boolean;
  /** The old rows are no longer needed, and must not be loaded again over the work done since. */
  isLoaded?: true;
}

type StoredState = MigrationState & { holder: string };

export interface Lease {
  state: MigrationState;
  isHeld(store: Store): Promise<boolean>;
  /** Throws once another process has taken over. Within a transaction, it also fences the commit. */
  check(store: Store): Promise<void>;
  markLoaded(): Promise<void>;
  release(): Promise<void>;
}

export async function readState(store: Store): Promise<StoredState | undefined> {
  const row = await store.get(formats, SYSTEM, 'migration');
  return row && JSON.parse(row.body);
}

function writeState(store: Store, state: StoredState): Promise<void> {
  return store.put(formats, SYSTEM, 'migration', { body: JSON.stringify(state) });
}

function beat(store: Store): Promise<void> {
  return store.put(formats, SYSTEM, 'heartbeat', { body: '{}' });
}

async function lastBeat(store: Store): Promise<number | undefined> {
  return (await store.row(formats, SYSTEM, 'heartbeat'))?.version;
}

async function isMigrated(store: Store): Promise<boolean> {
  return (await readFormatVersion(store)) !== 1;
}

function leaseOf(database: Database, state: StoredState, log: Log): Lease {
  const isHeld = async (store: Store): Promise<boolean> => (await readState(store))?.holder === state.holder;
  async function check(store: Store): Promise<void> {
    if (!(await isHeld(store))) throw new Error('Another process has taken over the migration.');
  }
  const whileHeld = (work: (store: Store) => Promise<void>): Promise<void> =>
    database.transaction((transaction) => check(transaction).then(() => work(transaction)));
  // A beat fails while a long statement of the migration itself holds SQLite's lock.
  const heartbeat = repeat({ name: 'The heartbeat', everyMs: HEARTBEAT_MS, log }, () =>
    whileHeld(beat).catch(() => {}),
  );
  return {
    state,
    isHeld,
    check,
    markLoaded: () => whileHeld((store) => writeState(store, { ...state, isLoaded: true })),
    async release() {
      await heartbeat.stop();
      // If this fails, the lease runs out.
      await whileHeld(async (store) => {
        await store.remove(formats, SYSTEM, 'heartbeat');
        if (await isMigrated(store)) await store.remove(formats, SYSTEM, 'migration');
      }).catch(() => {});
    },
  };
}

/**
 * Waits until no other process is migrating, and takes the lease. Undefined where another has finished the migration.
 * It watches the holder's heartbeat for a change, so no two clocks need to agree.
 */
export async function takeLease(
  database: Database,
  wanted: MigrationState,
  { log, onWait }: { log: Log; onWait(): void },
): Promise<Lease | undefined> {
  const claim = (seenBeat: number | undefined): Promise<StoredState | undefined> =>
    database.transaction(async (transaction) => {
      if ((await isMigrated(transaction)) || (await lastBeat(transaction)) !== seenBeat) return undefined;
      const earlier = await readState(transaction);
      const isSecretLost = wanted.isSecretLost || earlier?.isSecretLost === true;
      const state = { ...wanted, ...earlier, isSecretLost, holder: newId() };
      await Promise.all([markMigrating(transaction, 1), writeState(transaction, state), beat(transaction)]);
      return state;
    });

  let [seenBeat, seenAt] = [await lastBeat(database), performance.now()];
  while (!(await isMigrated(database))) {
    const latest = await lastBeat(database);
    if (latest !== seenBeat) [seenBeat, seenAt] = [latest, performance.now()];
    if (seenBeat === undefined || performance.now() - seenAt > ABANDONED_AFTER_MS) {
      const state = await claim(seenBeat).catch((error) => {
        // The holder is alive after all, and has SQLite's lock.
        if (error instanceof UnavailableError && seenBeat !== undefined) return undefined;
        throw error;
      });
      if (state) return leaseOf(database, state, log);
    }
    onWait();
    await sleep(POLL_MS);
  }
  return undefined;
}
