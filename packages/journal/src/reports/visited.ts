import type { Position } from '@sojourn/core/geo';
import { DAY, dateOfDay, WIDEST_OFFSET_MS } from '@sojourn/core/time';
import { stays } from '@sojourn/tracking';
import { visits } from '../tables.ts';
import { type NamedPlace, namePlaces } from './names.ts';
import { type Selection, selectStays } from './selection.ts';

export interface Visited {
  items: (NamedPlace & { visits: number; firstDay: string; isNew: boolean })[];
  spots: (Position & { stays: number; lastDay: string })[];
}

/** Every place and venue of the range, and where its unnamed stays were. */
export async function visitedIn(selection: Selection): Promise<Visited> {
  const { store, mask, range, ever, within } = selection;
  const [counts, areas] = await Promise.all([
    store.groups(visits, mask.user.id, { where: within, by: ['placeId'], figures: { first: ['min', 'firstDay'] } }),
    selectStays(selection).then(({ within: where }) =>
      // One stay stands for its square, whose own middle could lie in a private place.
      store.groups(stays, mask.user.id, {
        where,
        by: ['area'],
        figures: { at: ['max', 'haunt'], last: ['max', 'lastDay'] },
      }),
    ),
  ]);
  const ids = counts.map(({ placeId }) => `${placeId}`);
  const before = {
    ...ever,
    arrivedAt: { lt: range.firstDay * DAY + WIDEST_OFFSET_MS },
    firstDay: { lt: range.firstDay },
  };
  const [names, earlier] = await Promise.all([
    namePlaces(selection, ids),
    store.groups(visits, mask.user.id, { where: before, by: ['placeId'], figures: { first: ['min', 'firstDay'] } }),
  ]);
  const firstDays = new Map(earlier.map(({ placeId, first }) => [placeId, first]));
  const items = counts.flatMap(({ placeId, count, first }) => {
    const [place, day] = [names.get(`${placeId}`), Number(firstDays.get(placeId) ?? first)];
    return place ? { ...place, visits: count, firstDay: dateOfDay(day), isNew: day >= range.firstDay } : [];
  });
  const spots = areas.map(({ at, count, last }) => {
    const [lat, lon] = `${at}`.split(',').map(Number) as [number, number];
    return { lat, lon, stays: count, lastDay: dateOfDay(Math.min(Number(last), range.lastDay)) };
  });
  return { items: items.sort((a, b) => b.visits - a.visits || (a.id < b.id ? -1 : 1)), spots };
}
