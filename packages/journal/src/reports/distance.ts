import { distanceMetres, type Position } from '@sojourn/core/geo';
import type { TimeRange } from '@sojourn/core/time';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { stays } from '@sojourn/tracking';
import { visits } from '../tables.ts';
import { type Selection, selectStays, timesAround } from './selection.ts';

/** A visit or a stay, with the local day of its arrival. */
type Halt = TimeRange & Position & { firstDay: number };

/** Those of the range, and enough of the earlier ones to tell where its first line starts. */
async function readHalts(selection: Selection): Promise<Halt[]> {
  const { store, mask, range, ever } = selection;
  const [userId, keptStays] = [mask.user.id, (await selectStays(selection)).ever];
  const { from: start, to: end } = timesAround(range);
  const latest = { descending: true, limit: 1 };
  const [[visit], [stay]] = await Promise.all([
    store.values(visits, userId, { ...latest, where: { ...ever, arrivedAt: { lt: start } }, orderBy: 'arrivedAt' }),
    store.values(stays, userId, { ...latest, where: { ...keptStays, from: { lt: start } }, orderBy: 'from' }),
  ]);
  const since = Math.max(visit?.arrivedAt ?? -Infinity, stay?.from ?? -Infinity);
  const ends = { gte: Number.isFinite(since) ? since : start };
  const [visited, stayed] = await Promise.all([
    store.groups(visits, userId, {
      where: { ...ever, arrivedAt: { lt: end }, endsAt: ends },
      by: ['arrivedAt', 'leftAt', 'lat', 'lon', 'firstDay'],
    }),
    store.groups(stays, userId, {
      where: { ...keptStays, from: { lt: end }, to: ends },
      by: ['from', 'to', 'lat', 'lon', 'firstDay'],
    }),
  ]);
  const halts = visited.map(({ arrivedAt: from, leftAt, lat, lon, firstDay }) => ({
    from,
    to: leftAt ?? from,
    lat,
    lon,
    firstDay,
  }));
  return ([...halts, ...stayed] as Halt[]).sort((a, b) => a.from - b.from || b.to - a.to);
}

/**
 * Straight lines from each visit or stay to the next, each on the day of its arrival. It reads no fixes, so it outlives
 * them. A visit that begins during another adds no line, as with a room on a campus.
 */
export async function distanceIn(selection: Selection): Promise<{ metres: number; legs: number }> {
  const { firstDay, lastDay } = selection.range;
  let [metres, legs] = [0, 0];
  let last: Halt | undefined;
  await mapInSlices(selection.mask.user.id, await readHalts(selection), (halt) => {
    const isLeg = last && halt.from >= last.to && halt.firstDay >= firstDay && halt.firstDay <= lastDay;
    const length = last && isLeg ? distanceMetres(last, halt) : 0;
    metres += length;
    if (length > 0) legs++;
    if (!last || halt.to >= last.to) last = halt;
  });
  return { metres: Math.round(metres), legs };
}
