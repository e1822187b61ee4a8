import { accountTables, type User, users } from '@sojourn/accounts';
import { END_OF_TIME, isoTime } from '@sojourn/core/time';
import { type Destination, destinations, withoutHiddenVenues } from '@sojourn/delivery';
import { groupCheckIns, groupEvents, groupsOf } from '@sojourn/groups';
import { unstoredStays } from '@sojourn/journal';
import { loadRules } from '@sojourn/places';
import type { Platform, StoreAndClock } from '@sojourn/platform';
import type { AnyTable } from '@sojourn/store';
import { expires } from '@sojourn/store';
import { fixChunks, getTrack, PrivacyMask, stays, tracks, visibleFixBatches } from '@sojourn/tracking';
import { listOffRecord } from './off-record.ts';
import { shownRow } from './shown-rows.ts';

/** The user and their fixes are written apart; the rest is the means of signing in. */
const NOT_AS_ROWS = new Set<AnyTable>([users, fixChunks, tracks, ...accountTables]);
/** Whatever is hashed or sealed must be stored under a name that says so. */
const SECRET_FIELD = /secret|password|token|credential|sealed|hash|.key$/i;
const TIME_FIELD = /(At|Until|From|Since|Time)$|^(at|by|from|to|time|since|until|received|written)$/;
/** As a time this is in 1973. As a count or a duration it is beyond any that is stored. */
const EARLIEST_TIME = 1e11;

function readable(field: string, value: unknown): unknown {
  if (SECRET_FIELD.test(field)) return undefined;
  const isTime = typeof value === 'number' && value > EARLIEST_TIME && value < END_OF_TIME && TIME_FIELD.test(field);
  return isTime ? isoTime(value) : value;
}

async function* member(name: string, batches: AsyncIterable<unknown[]> | unknown[][]): AsyncGenerator<string> {
  let started = false;
  for await (const batch of batches) {
    if (batch.length === 0) continue;
    yield `${started ? ',' : `,\n"${name}": [`}\n${batch.map((item) => JSON.stringify(item, readable)).join(',\n')}`;
    started = true;
  }
  if (started) yield '\n]';
}

async function* visibleValues(
  { store, clock }: StoreAndClock,
  table: AnyTable,
  mask: PrivacyMask,
): AsyncGenerator<unknown[]> {
  if (table === stays) {
    // The track may hold stays that no later fix has finished.
    const track = await getTrack(store, mask.user.id);
    const unstored = track
      ? await unstoredStays({ store, clock }, mask.user, track, await loadRules(store, mask.user))
      : [];
    yield unstored.map(({ from, to, lat, lon }) => ({ from, to, lat, lon }));
  }
  const where = expires(table) ? { or: [{ expiresAt: null }, { expiresAt: { gt: clock.now() } }] } : {};
  for await (const rows of store.pages(table, mask.user.id, { where })) {
    yield table === destinations
      ? await Promise.all(rows.map(({ value }) => withoutHiddenVenues(store, mask.user, value as Destination)))
      : rows.flatMap(({ value }) => shownRow(mask, table, value) ?? []);
  }
}

/** The rows about the user in one table of their groups. */
async function* toldTo(
  { store }: StoreAndClock,
  userId: string,
  groupIds: string[],
  table: AnyTable,
): AsyncGenerator<unknown[]> {
  for (const groupId of groupIds) {
    for await (const rows of store.pages(table, groupId, { where: { userId } })) {
      yield rows.map(({ value }) => ({ groupId, ...(value as object) }));
    }
  }
}

/**
 * One JSON object, in pieces: the user, a list for each table in which they have rows, their groups with what each was
 * told, and their fixes.
 */
export async function* exportAccount(
  platform: Pick<Platform, 'store' | 'database' | 'clock'>,
  user: User,
): AsyncGenerator<string> {
  yield `{\n"exportedAt": "${isoTime(platform.clock.now())}",\n"user": ${JSON.stringify(user, readable)}`;
  const { store } = platform;
  const mask = await PrivacyMask.load(store, user);
  for (const table of platform.database.tables) {
    if (!NOT_AS_ROWS.has(table)) yield* member(table.name, visibleValues(platform, table, mask));
  }
  const joined = await groupsOf(store, user.id);
  yield* member('groups', [joined.map(({ group, membership }) => ({ ...membership, id: group.id, name: group.name }))]);
  const groupIds = user.person ? [user.person.groupId] : joined.map(({ group }) => group.id);
  for (const table of [groupCheckIns, groupEvents])
    yield* member(table.name, toldTo(platform, user.id, groupIds, table));
  yield* member('off_record', [await listOffRecord(store, user, platform.clock.now())]);
  yield* member('fixes', visibleFixBatches(platform, user, { from: 0, to: END_OF_TIME }));
  yield '\n}\n';
}
