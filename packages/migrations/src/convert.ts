import { users } from '@sojourn/accounts';
import { visitSearches } from '@sojourn/checkins';
import { knownZone } from '@sojourn/core/time';
import { dailyCounts } from '@sojourn/delivery';
import { deletedVisits, type VisitRecord, visits } from '@sojourn/journal';
import { type Presence, presences } from '@sojourn/platform';
import { groupBy } from '@sojourn/runtime/collections';
import { InputError } from '@sojourn/runtime/errors';
import type { Vault } from '@sojourn/runtime/vault';
import { type AnyTable, owners, SYSTEM, sortableTime } from '@sojourn/store';
import type { PackedFix } from '@sojourn/tracking';
import { type Track, tracks } from '@sojourn/tracking';
import { type OutboxEntry, pendingWork } from './pending-work.ts';
import { type NewRow, newRow, type OldRow } from './rows.ts';
import { convertSignInRow, type IdentityClaims, SIGN_IN_TABLES } from './sign-in.ts';

interface OldTrack extends Track {
  wakeOwedAt?: number;
  outbox?: { entries: OutboxEntry[] };
  vicinity?: unknown;
}

/** Format 1 can name a zone that this Node does not know, for which no local date can be derived. */
function inKnownZone<Spot extends { timeZone: string }>(place: Spot): Spot {
  return { ...place, timeZone: knownZone(place.timeZone) };
}

function convertVisit(visit: VisitRecord): VisitRecord {
  return { ...visit, place: inKnownZone(visit.place) };
}

function convertTrack({ owner, value }: OldRow<OldTrack>): NewRow[] {
  // The log is dropped, and with it what the track knew of it.
  const { wakeOwedAt, outbox, vicinity: _vicinity, logMark: _logMark, logKey: _logKey, ...track } = value;
  const rows = [newRow(tracks, { owner, id: owner }, { ...track, rulesChangedAt: wakeOwedAt })];
  if (track.state.devices.length > 0) rows.push(newRow(visitSearches, { owner, id: owner }, { from: 0, dueAt: 0 }));
  if (!outbox && !track.state.erased?.length) return rows;
  const entries = outbox?.entries.map((entry) =>
    'visit' in entry ? { ...entry, visit: convertVisit(entry.visit) } : entry,
  );
  return [...rows, newRow(pendingWork, { owner, id: 'track' }, { outbox: entries })];
}

function convertHeldFixes({ id, value }: OldRow<[userId: string, fix: PackedFix][]>): NewRow[] {
  return Array.from(
    groupBy(value, ([userId]) => userId),
    ([owner, held]) => newRow(pendingWork, { owner, id }, { heldFixes: held.map(([, fix]) => fix) }),
  );
}

/** Gives the table of format 2 with that name. */
type TableNamed = (name: string) => AnyTable;

// biome-ignore lint/suspicious/noExplicitAny: each takes the values of its own table.
const RESHAPED: Record<string, (row: OldRow<any>, tableNamed: TableNamed) => NewRow[]> = {
  users: ({ owner, value }) => [
    newRow(owners, { owner: SYSTEM, id: owner }, { id: owner, kind: 'user' }),
    newRow(users, { owner, id: owner }, value),
  ],
  tracks: convertTrack,
  held_fixes: convertHeldFixes,
  places: (row, tableNamed) => [{ ...row, table: tableNamed('places'), value: inKnownZone(row.value) }],
  visits: (row) => {
    const { status, ...deleted } = row.value;
    return [status === 'deleted' ? newRow(deletedVisits, row, deleted) : newRow(visits, row, convertVisit(row.value))];
  },
  daily_counts: (row) => [newRow(dailyCounts, row, { countedAt: row.value })],
  delivery_tallies: ({ value: { hour, tally } }, tableNamed) =>
    Object.entries(tally).map(([label, count]) => ({
      table: tableNamed('delivery_tallies'),
      owner: SYSTEM,
      id: `${sortableTime(hour)} ${label}`,
      value: { hour, label, count },
    })),
  // They still show when a collector was listening, which timers depend on.
  presences: (row: OldRow<Presence>) => [newRow(presences, row, { ...row.value, stopped: true })],
};

const UNCHANGED = [
  'installation',
  'api_tokens',
  'devices',
  'unopened_messages',
  'polled_sources',
  'poll_providers',
  'fix_chunks',
  'near_misses',
  'stays',
  'dismissed_spots',
  'destinations',
  'deliveries',
  'notices',
  'shown_places',
  'delivery_controls',
  'import_jobs',
  'clock_records',
  'dead_letters',
  'reveals',
];

/** Indexes have replaced the first two. The leases belonged to processes that have stopped. */
const DROPPED = ['emails', 'administrators', 'tombstones', 'assignments', 'poll_scheduler'];

/** Every table of format 1, apart from `format`. */
export const OLD_TABLES = [...Object.keys(RESHAPED), ...SIGN_IN_TABLES, ...UNCHANGED, ...DROPPED];

/** Gives the rows of format 2 that stand for one of format 1. There is no vault where the secret is lost. */
export function rowConverter(
  tables: AnyTable[],
  vault: Vault | undefined,
  claims: IdentityClaims,
): (row: OldRow) => NewRow[] {
  const byName = new Map(tables.map((table) => [table.name, table]));
  const tableNamed: TableNamed = (name) => {
    const table = byName.get(name);
    if (!table) throw new InputError(`This data has a table that this Sojourn does not know: ${name}.`);
    return table;
  };
  return (row) => {
    if (DROPPED.includes(row.table)) return [];
    if (SIGN_IN_TABLES.includes(row.table)) return convertSignInRow(row, vault, claims);
    return RESHAPED[row.table]?.(row, tableNamed) ?? [{ ...row, table: tableNamed(row.table) }];
  };
}
