import { users } from '@sojourn/accounts';
import {
  isPrivateStay,
  isVisitAtTime,
  makeRules,
  openStays,
  placesNear,
  type Rules,
  type Stay,
} from '@sojourn/core/detection';
import {
  METRES_PER_DEGREE,
  metresOutside,
  metresPerDegreeEast,
  type Place,
  type Position,
  reachMetres,
  type Shape,
} from '@sojourn/core/geo';
import { MINUTE } from '@sojourn/core/time';
import { foundDuring, placeSummary, timeOfVisit, turnStayIntoVisit, type VisitRecord, visits } from '@sojourn/journal';
import { loadRules } from '@sojourn/places';
import { type InTransaction, inTransaction, type Platform } from '@sojourn/platform';
import { allFinished } from '@sojourn/runtime/promises';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import type { Query, Store } from '@sojourn/store';
import { stays, type Track } from '@sojourn/tracking';

const STAYS_A_TRANSACTION = 100;
/** A visit that starts this soon after a stay's end carries it on. */
const CARRIES_ON_MS = MINUTE;

type FoundStay = Stay & { id: string };

/** The stays in one box around all the places. */
export function inBoxAround(around: Shape[]): Query<'lat' | 'lon'> {
  let [south, north, west, east] = [90, -90, 180, -180];
  for (const place of around) {
    // The margin covers the few parts in a thousand by which a degree's length varies.
    const metres = reachMetres(place) * 1.02;
    const height = metres / METRES_PER_DEGREE;
    const width = metres / metresPerDegreeEast(Math.min(90, Math.abs(place.lat) + height));
    [south, north] = [Math.min(south, place.lat - height), Math.max(north, place.lat + height)];
    [west, east] = [Math.min(west, place.lon - width), Math.max(east, place.lon + width)];
  }
  const lon = west < -180 || east > 180 ? undefined : { gte: west, lte: east };
  return { where: { lat: { gte: south, lte: north }, lon }, orderBy: 'lat' };
}

/** One indexed look-up, so that a place with no past costs little more than before. */
export async function mayHoldStays(store: Store, userId: string, around: Place[]): Promise<boolean> {
  return around.length > 0 && (await store.list(stays, userId, { ...inBoxAround(around), limit: 1 })).length > 0;
}

/** The smallest place that holds the position. */
function placeAt(rules: Rules, position: Position): Place | undefined {
  return placesNear(rules, position).find((place) => metresOutside(place, position) <= 0);
}

/** Whether the track still holds a stay in the places that began before `before`, as it does the one under way. */
export function holdsOpenStay({ state }: Track, around: Place[], before: number, now: number): boolean {
  // Without places, as time inside one does not yet count as a stay.
  const { ended, underWay } = openStays(state, makeRules([], []), now);
  const open = [...ended, ...(underWay ? [underWay] : [])].filter(({ from }) => from < before);
  return open.some((stay) => around.some((place) => metresOutside(place, stay) <= 0));
}

/** In order of time. */
async function staysIn(store: Store, userId: string, around: Place[]): Promise<FoundStay[]> {
  const rules = makeRules(around, []);
  const found: FoundStay[] = [];
  for await (const rows of store.pages(stays, userId, inBoxAround(around))) {
    await mapInSlices(userId, rows, ({ id, value }) => placeAt(rules, value) && found.push({ ...value, id }));
  }
  return found.sort((a, b) => a.from - b.from);
}

function carriesOn({ origin, arrivedAt, corrected }: VisitRecord, { to }: Stay): boolean {
  return origin === 'detected' && !corrected?.includes('arrivedAt') && Math.abs(arrivedAt - to) <= CARRIES_ON_MS;
}

/** The place was drawn during the stay, so its visit began with the stay. False where they must stay apart. */
async function joinVisit(store: Store, userId: string, stayId: string, visitId: string): Promise<boolean> {
  const [stay, visit] = await Promise.all([store.get(stays, userId, stayId), store.get(visits, userId, visitId)]);
  // Undoing an import could not take its part back out.
  if (!stay || !visit || (stay.importId ?? visit.importId) !== undefined || !carriesOn(visit, stay)) return false;
  await store.remove(stays, userId, stayId);
  await store.put(visits, userId, visitId, { ...visit, arrivedAt: stay.from });
  return true;
}

async function takeOverBatch(
  transaction: InTransaction,
  userId: string,
  rules: Rules,
  batch: FoundStay[],
): Promise<void> {
  const { store, clock } = transaction;
  const now = clock.now();
  const taken = await mapInSlices(userId, batch, (stay) => ({
    stay,
    place: isPrivateStay(rules, stay) ? undefined : placeAt(rules, stay),
  }));
  const where = {
    placeId: { in: [...new Set(taken.flatMap(({ place }) => place?.id ?? []))] },
    arrivedAt: { lte: Math.max(...batch.map(({ to }) => to)) + CARRIES_ON_MS },
    endsAt: { gte: batch[0]?.from },
    status: 'checked-in',
    origin: { ne: 'trial' },
  };
  const known = await store.values(visits, userId, { where, orderBy: 'arrivedAt' });
  const edited = await foundDuring(store, userId, { from: batch[0]?.from ?? now, to: where.arrivedAt.lte });
  const times = [...known.map((visit) => ({ ...timeOfVisit(visit, now), visit })), ...edited];
  await allFinished<unknown>(
    taken.map(async ({ stay, place }) => {
      if (!place) return;
      const next = known.find((visit) => visit.place.id === place.id && carriesOn(visit, stay));
      if (next && (await joinVisit(store, userId, stay.id, next.id))) return;
      // As after a check-in by hand, or an import that was repeated once the place was there.
      const isDouble = times.some((time) => time.visit.place.id === place.id && isVisitAtTime(stay, time));
      if (isDouble) await store.remove(stays, userId, stay.id);
      else await turnStayIntoVisit(store, userId, stay.id, placeSummary(place), now);
    }),
  );
}

/** Turns the stored stays in some places, that began before `before`, into visits. Safe to repeat, and to run twice at once. */
export async function takeOverStays(
  platform: Platform,
  userId: string,
  around: Place[],
  before: number,
): Promise<void> {
  if (around.length === 0) return;
  const found = (await staysIn(platform.store, userId, around)).filter(({ from }) => from < before);
  let loaded: { version: number; rules: Rules } | undefined;
  for (let start = 0; start < found.length; start += STAYS_A_TRANSACTION) {
    await inTransaction(platform, async (transaction) => {
      // Each change of places rewrites this row, so no batch commits under places that have since become private.
      const user = await transaction.store.row(users, userId, userId);
      if (!user) return;
      if (loaded?.version !== user.version) {
        loaded = { version: user.version, rules: await loadRules(transaction.store, user.value) };
      }
      await takeOverBatch(transaction, userId, loaded.rules, found.slice(start, start + STAYS_A_TRANSACTION));
    });
  }
}
