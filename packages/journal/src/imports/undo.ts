import { changeUser } from '@sojourn/accounts';
import { isOffRecord, makeRules } from '@sojourn/core/detection';
import type { StoreAndClock } from '@sojourn/platform';
import { ConflictError, NotFoundError } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import { type AnyTable, type Store, sortableTime, type Table, type Transaction } from '@sojourn/store';
import { fixChunks, type StoredStay, stayRetention, stays, storedTrack } from '@sojourn/tracking';
import { forgetLookUps, ownVenues } from '@sojourn/venues';
import { deletedDuring } from '../deleted-visits.ts';
import { storedDuring } from '../stays/record.ts';
import { type VisitRecord, visits } from '../tables.ts';
import { remainder } from './entries.ts';
import { importJobs } from './tables.ts';

const ROWS_AT_ONCE = 200;
const IMPORTED_TABLES: AnyTable[] = [visits, stays, fixChunks];

interface Undo extends StoreAndClock {
  userId: string;
  importId: string;
}

type Imported = Pick<VisitRecord, 'importId' | 'replaced' | 'amendments'>;

function owesTo(importId: string, row: Imported): boolean {
  return (
    row.importId === importId ||
    [...(row.replaced ?? []), ...(row.amendments ?? [])].some((one) => owesTo(importId, one))
  );
}

/** The stays as they would be had the import never run. */
function staysBefore(importId: string, all: StoredStay[] = []): StoredStay[] {
  return all.flatMap((stay) => {
    const replaced = staysBefore(importId, stay.replaced);
    return stay.importId === importId ? replaced : { ...stay, replaced: replaced.length > 0 ? replaced : undefined };
  });
}

/** A visit that is not the import's own, less what that gave it. What the user has changed since stays. */
function visitBefore(importId: string, visit: VisitRecord): VisitRecord {
  const { amendments = [], corrected = [] } = visit;
  const replaced = staysBefore(importId, visit.replaced);
  const before = { ...visit, replaced, amendments: amendments.filter((one) => one.importId !== importId) };
  for (const { note, gaveTimes } of amendments.filter((one) => one.importId === importId)) {
    if (note) before.note = before.note?.replace(`\n${note}`, '').replace(note, '').trim() || undefined;
    if (gaveTimes && corrected.every((field) => field === 'place')) {
      before.arrivedAt = replaced[0] ? visit.arrivedAt : visit.dwellEndedAt;
      before.leftAt = replaced[0] ? visit.leftAt : null;
    }
  }
  return before;
}

/** Brings back stays that the import had replaced, but none that has since expired, been erased or become a visit. */
async function restore(undo: Undo, transaction: Transaction, replaced: StoredStay[]): Promise<void> {
  const { store, clock, userId, importId } = undo;
  // As in an import, rewriting this row makes the transaction retry after an erasure.
  const user = await changeUser(transaction, userId, (unchanged) => unchanged);
  const erased = (await storedTrack(store, userId))?.state.erased;
  const pauses = makeRules([], user.pauses);
  for (const stay of replaced) {
    const kept = stayRetention(user, stay.keptFrom);
    if (kept.expiresAt <= clock.now() || isOffRecord({ erased }, pauses, stay.from, stay.to)) continue;
    const where = { arrivedAt: { lt: stay.to }, endsAt: { gt: stay.from }, status: 'checked-in' };
    const visited = (await store.values(visits, userId, { where, orderBy: 'arrivedAt' })).flatMap((visit) =>
      visit.importId === importId || visit.leftAt === null ? [] : { from: visit.arrivedAt, to: visit.leftAt },
    );
    for (const piece of remainder(stay, [...visited, ...(await deletedDuring(transaction, userId, stay))])) {
      // The rest of a stay that a visit cut into.
      const rest = (await storedDuring(transaction, userId, piece)).filter(
        ({ lat, lon }) => lat === stay.lat && lon === stay.lon,
      );
      for (const { from } of rest) await transaction.remove(stays, userId, sortableTime(from));
      const from = Math.min(piece.from, ...rest.map((part) => part.from));
      const to = Math.max(piece.to, ...rest.map((part) => part.to));
      await transaction.put(stays, userId, sortableTime(from), { ...stay, ...kept, from, to });
    }
  }
}

/** Removes the import's rows from the table, and what it gave to the others. */
async function undoRows<T extends Imported, D extends string>(
  undo: Undo,
  table: Table<T, D>,
  without: (row: T) => T,
): Promise<void> {
  const { store, userId, importId } = undo;
  for await (const rows of store.pages(table, userId, { limit: ROWS_AT_ONCE })) {
    const ids = rows.filter(({ value }) => owesTo(importId, value)).map(({ id }) => id);
    if (ids.length === 0) continue;
    await store.transaction(async (transaction) => {
      const before = await Promise.all(ids.map((id) => transaction.get(table, userId, id)));
      const change = (row?: T): T | null | undefined => row && (row.importId === importId ? null : without(row));
      await allFinished(ids.map((id) => transaction.update(table, userId, id, change)));
      const removed = before.filter((row) => row?.importId === importId);
      await restore(
        undo,
        transaction,
        removed.flatMap((row) => staysBefore(importId, row?.replaced)),
      );
    });
  }
}

/** A venue that another import's visit is at passes to that import, and one that the user has been to stays theirs. */
async function undoVenues({ store, userId, importId }: Undo): Promise<void> {
  for await (const rows of store.pages(ownVenues, userId, { where: { importId }, limit: ROWS_AT_ONCE })) {
    await store.transaction((transaction) =>
      allFinished(
        rows.map(async ({ id }) => {
          const [visit] = await store.values(visits, userId, {
            where: { placeId: id },
            orderBy: 'arrivedAt',
            limit: 1,
          });
          await transaction.update(ownVenues, userId, id, (venue) =>
            venue && visit ? { ...venue, importId: visit.importId } : null,
          );
        }),
      ),
    );
  }
}

/** Stops the job from writing. False where there is none. */
function stopJob(store: Store, userId: string, importId: string): Promise<boolean> {
  return store.transaction(async (transaction) => {
    await changeUser(transaction, userId, (unchanged) => unchanged);
    const job = await transaction.update(importJobs, userId, importId, (row) => row && { ...row, isUndoing: true });
    if (job && job.fixesKept === undefined) {
      throw new ConflictError('This import was made by an earlier release, which kept no record of what it added.');
    }
    return job !== undefined;
  });
}

/**
 * Stops an import, removes all that it added, and forgets it. It leaves no tombstones, so the file can be imported again.
 * It is safe to repeat after a fault, and works on an import that was forgotten, as each row names its import.
 */
export async function undoImport({ store, clock }: StoreAndClock, userId: string, importId: string): Promise<void> {
  const undo = { store, clock, userId, importId };
  if (!(await stopJob(store, userId, importId))) {
    const counts = await Promise.all(IMPORTED_TABLES.map((table) => store.count(table, userId, { importId })));
    if (counts.every((count) => count === 0)) throw new NotFoundError('import');
  }
  await undoRows(undo, stays, (stay) => staysBefore(importId, [stay])[0] ?? stay);
  await undoRows(undo, visits, (visit) => visitBefore(importId, visit));
  await undoVenues(undo);
  await store.removeWhere(fixChunks, userId, { importId });
  await forgetLookUps(store, userId);
  await store.remove(importJobs, userId, importId);
}
