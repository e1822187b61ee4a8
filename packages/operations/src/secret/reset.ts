import { invitations, pendingSignIns, sessions, signInMethods, twoFactors } from '@sojourn/accounts';
import { type Destination, destinations, notifyUser, sealSecrets } from '@sojourn/delivery';
import { KINDS } from '@sojourn/destinations/kinds';
import { type Device, devices, polledSources, withoutCredentials } from '@sojourn/devices';
import { migrate } from '@sojourn/migrations';
import { type Platform, refuseWhileRunning } from '@sojourn/platform';
import { systemClock } from '@sojourn/runtime/clock';
import type { Config } from '@sojourn/runtime/config';
import { ConflictError } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import { findOrMakeSecret } from '@sojourn/runtime/secret-file';
import { Vault } from '@sojourn/runtime/vault';
import type { Database, Row, Store, Table } from '@sojourn/store';
import { EVERYONE, OldFormatError, openDatabase } from '@sojourn/store';
import { openQueueOf, withPlatform } from '../open.ts';
import { ALL_TABLES, RESETTING } from '../schema.ts';
import { findVault, readFingerprint, refuseUnfinished, writeFingerprint } from './fingerprint.ts';

export type LossKind = 'signIn' | 'twoFactor' | 'sessions' | 'invitations' | 'destinations' | 'sources' | 'deviceKeys';

/** For each kind, how many rows each owner loses. */
export type Losses = Record<LossKind, Map<string, number>>;

interface Sealed<T, Derived extends string = never> {
  table: Table<T, Derived>;
  /** Absent for rows that nobody will miss. */
  kind?: LossKind;
  holdsSealed?(value: T): boolean;
  /** What is left of a row, under the new secret. Without this, the row goes. */
  remainder?(vault: Vault, row: Row<T>): T;
}

const LOST = 'The server lost its encryption key';

function destinationRemainder(vault: Vault, { owner, value }: Row<Destination>): Destination {
  const kind = KINDS[value.kind];
  const settingsLost = Object.keys(kind.settings.shape).length > 0 || undefined;
  const secret = kind.newSecret?.();
  const steps = [
    secret && `replace its ${kind.isServedBySojourn ? 'feed address' : 'signing secret'}`,
    settingsLost ? 'enter its settings again' : 'reconnect it',
  ];
  const { sealedFlow: _, tokenExpiresAt: __, ...kept } = value;
  return {
    ...kept,
    status: 'reconnect',
    problem: `${LOST}: ${steps.filter(Boolean).join(', then ')}.`,
    account: null,
    settingsLost,
    sealed: sealSecrets({ vault }, owner, value.id, { settings: {}, credentials: secret && { secret } }),
  };
}

function deviceRemainder(_vault: Vault, { value }: Row<Device>): Device {
  return { ...value, encryptionKey: undefined, formerEncryptionKey: undefined };
}

function sealed<T, Derived extends string>(entry: Sealed<T, Derived>): Sealed<unknown> {
  return entry as Sealed<unknown>;
}

/** Every table that holds what `Vault.seal` gave. */
const SEALED: Sealed<unknown>[] = [
  sealed({ table: signInMethods, kind: 'signIn' }),
  sealed({ table: twoFactors, kind: 'twoFactor' }),
  sealed({ table: sessions, kind: 'sessions' }),
  sealed({ table: pendingSignIns }),
  sealed({ table: invitations, kind: 'invitations' }),
  sealed({ table: destinations, kind: 'destinations', remainder: destinationRemainder }),
  sealed({
    table: polledSources,
    kind: 'sources',
    remainder: (vault, { owner, value }) =>
      withoutCredentials(vault, owner, value, `${LOST}: enter this source's token or password again.`),
  }),
  sealed({
    table: devices,
    kind: 'deviceKeys',
    holdsSealed: ({ encryptionKey, formerEncryptionKey }) => Boolean(encryptionKey ?? formerEncryptionKey),
    remainder: deviceRemainder,
  }),
];

async function* sealedRows(store: Store, { table, holdsSealed }: Sealed<unknown>): AsyncGenerator<Row<unknown>[]> {
  for await (const rows of store.pages(table, EVERYONE)) yield rows.filter(({ value }) => holdsSealed?.(value) ?? true);
}

function refuseNeedlessReset(config: Config, fingerprint: string | undefined): void {
  if (fingerprint === RESETTING) return;
  if (!fingerprint || findVault(config, refuseUnfinished(fingerprint))) {
    throw new ConflictError('The secret fits the data, so there is nothing to reset.');
  }
}

/** Older data is migrated without its secret if `mayChange`, and else refused with an `OldFormatError`. */
export function openForReset(config: Config, { mayChange }: { mayChange: boolean }): Promise<Database> {
  return openDatabase(config.backend, ALL_TABLES, async (database) => {
    await migrate(config, database, {
      unlock({ fingerprint }) {
        refuseNeedlessReset(config, fingerprint);
        if (!mayChange) throw new OldFormatError('This data must be migrated before its losses can be counted.');
        return undefined;
      },
    });
  });
}

/** What a reset would lose. It changes nothing. */
export async function findLosses(config: Config, store: Store): Promise<Losses> {
  refuseNeedlessReset(config, await readFingerprint(store));
  const losses: Partial<Losses> = {};
  for (const entry of SEALED) {
    if (!entry.kind) continue;
    const counts = new Map<string, number>();
    for await (const rows of sealedRows(store, entry))
      for (const { owner } of rows) counts.set(owner, (counts.get(owner) ?? 0) + 1);
    losses[entry.kind] = counts;
  }
  return losses as Losses;
}

const ADVICE: Partial<Record<LossKind, string>> = {
  twoFactor: 'Two-factor codes are off until you set them up again.',
  destinations: 'Your destinations need reconnecting.',
  sources: 'Your polled sources need their token or password again.',
  deviceKeys: 'Enter the encryption key of each OwnTracks phone that has one again.',
};

async function tellUsers(platform: Platform, losses: Losses): Promise<void> {
  const advised = Object.keys(ADVICE) as LossKind[];
  for (const userId of new Set(advised.flatMap((kind) => [...losses[kind].keys()]))) {
    const advice = advised.filter((kind) => losses[kind].has(userId)).map((kind) => ADVICE[kind]);
    const text = [`${LOST}. Your places and history are whole.`, ...advice].join(' ');
    await notifyUser(platform, userId, { key: `secret ${platform.vault.fingerprint}`, kind: 'reconnect', text });
  }
}

/**
 * Gives the data the secret of these settings, or a new one, and drops all that only the old one could open. After an
 * interruption it can simply be run again.
 */
export async function resetSecret(config: Config, store: Store): Promise<Losses> {
  const losses = await findLosses(config, store);
  await refuseWhileRunning(store, systemClock.now());
  // Telling users needs the queue, and a second run could no longer say who lost what.
  await (await openQueueOf(config, store)).close();
  const vault = new Vault(findOrMakeSecret(config));
  await writeFingerprint(store, RESETTING);
  for (const entry of SEALED) {
    for await (const rows of sealedRows(store, entry)) {
      const left = (row: Row<unknown>): unknown => entry.remainder?.(vault, row) ?? null;
      await allFinished(rows.map((row) => store.write(entry.table, { ...row, expect: 'any', value: left(row) })));
    }
  }
  await writeFingerprint(store, vault.fingerprint);
  await withPlatform(config.env, (platform) => tellUsers(platform, losses));
  return losses;
}
