import { getHeapStatistics } from 'node:v8';
import { PlaceList } from '@sojourn/core/detection';
import type { Place } from '@sojourn/core/geo';
import { HOUR } from '@sojourn/core/time';
import { chunksOf } from '@sojourn/runtime/collections';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import type { Reader } from '@sojourn/store';
import { LRUCache } from 'lru-cache';
import { changesSince, latestChange } from './changes.ts';
import { countCorners } from './corners.ts';
import { places } from './tables.ts';

const MOST_BYTES = Math.round(0.2 * getHeapStatistics().heap_size_limit);
const BYTES_EACH = { list: 1000, place: 700, corner: 80, window: 200 };
const READ_AT_ONCE = 500;

/** A group's places in memory. Each is as it was at `revision`, or newer. */
interface Held {
  list: PlaceList;
  revision: number;
  /** Of the row of the latest change. */
  version: number | undefined;
  bytes: number;
}

/** Lets the caller give up its turn while places are read. */
type Waiter = <Result>(work: Promise<Result>) => Promise<Result>;

const held = new LRUCache<string, Held>({
  maxSize: MOST_BYTES,
  // One that is refused for its size would be read again for every fix.
  sizeCalculation: ({ bytes }) => Math.min(bytes, MOST_BYTES),
  ttl: HOUR,
  ttlAutopurge: true,
  updateAgeOnGet: true,
});
const updates = new Map<string, Promise<Held>>();

function bytesOf(place: Place | undefined): number {
  if (!place) return 0;
  const { corner, window } = BYTES_EACH;
  return BYTES_EACH.place + corner * countCorners([place]) + window * (place.hours?.length ?? 0);
}

/** Only what a decision needs, in one literal, which V8 keeps in one piece. */
function slimmed(place: Place): Place {
  const { id, lat, lon, radius, polygon, dwell, cooldown, hours, timeZone, name, peopleTag, changedAt } = place;
  return {
    id,
    mode: 'auto',
    lat,
    lon,
    radius,
    polygon,
    dwell,
    cooldown,
    hours,
    timeZone,
    name,
    peopleTag,
    changedAt,
  } as Place;
}

/** Replaces or removes one place. */
function replace(into: Held, id: string, place: Place | undefined): void {
  into.bytes += bytesOf(place) - bytesOf(into.list.delete(id));
  if (place) into.list.set(slimmed(place));
}

async function readAll(store: Reader, groupId: string): Promise<Held> {
  const loaded = { list: new PlaceList(), revision: 0, version: undefined, bytes: BYTES_EACH.list };
  for await (const rows of store.pages(places, groupId, { limit: READ_AT_ONCE })) {
    await mapInSlices(`${groupId} list`, rows, ({ id, value }) => replace(loaded, id, value));
  }
  return loaded;
}

async function readChanged(store: Reader, groupId: string, into: Held, placeIds: string[]): Promise<Held> {
  for (const ids of chunksOf(placeIds, READ_AT_ONCE)) {
    const rows = await store.list(places, groupId, { where: { id: { in: ids } } });
    const found = new Map(rows.map(({ id, value }) => [id, value]));
    await mapInSlices(`${groupId} list`, ids, (id) => replace(into, id, found.get(id)));
  }
  return into;
}

async function update(store: Reader, groupId: string): Promise<Held> {
  const before = held.get(groupId);
  // Before the places, so that one which changes in between is read again next time.
  const { latest, placeIds } = await changesSince(store, groupId, before?.revision);
  if (before && before.version === latest?.version) return before;
  const read = await (before && placeIds ? readChanged(store, groupId, before, placeIds) : readAll(store, groupId));
  const after = { ...read, revision: latest?.value.revision ?? 0, version: latest?.version };
  held.set(groupId, after);
  return after;
}

/** Joins the update that is under way, or else starts one. */
function sharedUpdate(store: Reader, groupId: string): Promise<Held> {
  const updating = updates.get(groupId) ?? update(store, groupId).finally(() => updates.delete(groupId));
  updates.set(groupId, updating);
  return updating;
}

async function updateTo(store: Reader, groupId: string, revision: number): Promise<PlaceList> {
  const first = await sharedUpdate(store, groupId);
  return (first.revision >= revision ? first : await sharedUpdate(store, groupId)).list;
}

/** The group's places, provided that this process holds them as they now are. It reads one small row. */
export async function heldPlaceList(store: Reader, groupId: string): Promise<PlaceList | undefined> {
  const latest = await latestChange(store, groupId);
  const found = held.get(groupId);
  return found?.version === latest?.version ? found?.list : undefined;
}

/** The group's places, with every change that was made before the call. All its people in this process share them. */
export async function loadPlaceList(store: Reader, groupId: string, wait: Waiter = (work) => work): Promise<PlaceList> {
  const latest = await latestChange(store, groupId);
  const found = held.get(groupId);
  if (found && found.version === latest?.version) return found.list;
  return wait(updateTo(store, groupId, latest?.value.revision ?? 0));
}
