import { dateOfDay, localDay } from '@sojourn/core/time';
import { groupBy } from '@sojourn/runtime/collections';
import { stays } from '@sojourn/tracking';
import { visits } from '../tables.ts';
import { sumOf } from './rounding.ts';
import { cellOf, measure, type Selection, selectStays } from './selection.ts';
import { timeSpans } from './spans.ts';

interface Presence {
  country: string;
  nights: number;
  visits: number;
  stays: number;
  lastDay: string;
}

export interface TownsReport {
  towns: (Presence & { town: string })[];
  countries: Presence[];
}

/** A country's key is its code, and a town's is its locality, which starts with that code. */
function keysOf(locality: string): string[] {
  return [...new Set([locality.slice(0, 2), locality])];
}

export async function townsOf(selection: Selection): Promise<TownsReport> {
  const { store, mask, now, range, within, underWay } = selection;
  const staysWithin = (await selectStays(selection)).within;
  const [visited, stayed] = await Promise.all([
    store.groups(visits, mask.user.id, { where: within, by: ['locality'], figures: { last: ['max', 'lastDay'] } }),
    store.groups(stays, mask.user.id, { where: staysWithin, by: ['locality'], figures: { last: ['max', 'lastDay'] } }),
  ]);
  const goingOn = underWay.map((visit) => ({
    locality: cellOf(visit, 'locality'),
    last: timeSpans(visit, now).at(-1)?.[0] ?? localDay(visit.arrivedAt, visit.place.timeZone),
  }));
  const tallies = [
    ...visited.map((group) => ({ ...group, visits: group.count, stays: 0 })),
    ...stayed.map((group) => ({ ...group, visits: 0, stays: group.count })),
    ...goingOn.map((group) => ({ ...group, visits: 0, stays: 0 })),
  ].filter(({ locality }) => locality !== null);

  const regroup = new Map(tallies.map(({ locality }) => [`${locality}`, keysOf(`${locality}`)]));
  const byLocality = { per: 'range', groupBy: 'locality', regroup } as const;
  // No time is both a visit and a stay, so their nights can be added.
  const nights = await Promise.all([
    measure(selection, 'nights', byLocality),
    store.coverage(stays, mask.user.id, { ...byLocality, ...range, where: staysWithin, spans: 'nights' }),
  ]);
  const nightsIn = groupBy(nights.flat(), ({ group }) => group);
  const keyed = tallies.flatMap((tally) => keysOf(`${tally.locality}`).map((key) => ({ ...tally, key })));
  const all = Array.from(
    groupBy(keyed, ({ key }) => key),
    ([key, own]) => {
      const last = own.reduce((day, tally) => Math.max(day, Number(tally.last)), range.firstDay);
      return {
        country: key.slice(0, 2),
        town: key.slice(3),
        nights: sumOf(nightsIn.get(key) ?? [], ({ length }) => length),
        visits: sumOf(own, (tally) => tally.visits),
        stays: sumOf(own, (tally) => tally.stays),
        lastDay: dateOfDay(Math.min(last, range.lastDay)),
      };
    },
  )
    .filter((found) => found.visits + found.stays > 0)
    .sort(
      (a, b) =>
        b.nights - a.nights ||
        b.visits - a.visits ||
        b.stays - a.stays ||
        a.town.localeCompare(b.town) ||
        a.country.localeCompare(b.country),
    );
  return {
    towns: all.filter(({ town }) => town),
    countries: all.flatMap(({ town, ...country }) => (town ? [] : country)),
  };
}
