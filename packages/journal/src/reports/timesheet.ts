import type { User } from '@sojourn/accounts';
import { localDay } from '@sojourn/core/time';
import type { StoreAndClock } from '@sojourn/platform';
import { groupBy } from '@sojourn/runtime/collections';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { distinctTags, type Period, searchText, type Where } from '@sojourn/store';
import { visitsTagged } from '../search.ts';
import { type VisitField, visits } from '../tables.ts';
import { tagsByPlace } from '../tags.ts';
import { namePlaces } from './names.ts';
import { periodName } from './periods.ts';
import { rounded, type Sum, sumOf, totalOf } from './rounding.ts';
import { cellOf, type DayRange, measure, type Selection, selectVisits, type Time, timeOf } from './selection.ts';
import { taggingOf, timeSpans } from './spans.ts';

export interface TimesheetQuery extends DayRange {
  per: Period;
  by: keyof typeof COLUMNS;
  placeId?: string;
  tag?: string;
  stepSeconds: number;
  withNotes: boolean;
}

export interface Timesheet {
  items: (Time & { period: string; key: string; name: string; notes?: string[] })[];
  periods: (Sum & { period: string })[];
  total: Sum;
}

const COLUMNS = { place: 'placeId', tag: 'tagging', category: 'category' } as const;

interface Grouping {
  column: (typeof COLUMNS)[keyof typeof COLUMNS];
  /** The keys of the rows that each value of the column counts in, where that is not the value itself. */
  regroup?: Map<string, string[]>;
}

/** The tags that each tagging stands for, with one spelling for each tag. */
async function tagsByTagging({ store, mask, around }: Selection): Promise<Map<string, string[]>> {
  const [ofPlaces, own] = await Promise.all([
    tagsByPlace(store, mask.user.id),
    store.groups(visits, mask.user.id, { where: { ...around, tagKeys: { ne: null } }, by: ['placeId', 'tags'] }),
  ]);
  const taggings = new Map(ofPlaces);
  for (const { placeId, tags } of own) {
    taggings.set(taggingOf(`${placeId}`, tags ?? []), [...(ofPlaces.get(`${placeId}`) ?? []), ...(tags ?? [])]);
  }
  const written = [...new Set([...taggings.values()].flat())];
  const spellings = new Map(distinctTags(written).map((tag) => [searchText(tag), tag]));
  const spelled = new Map(written.map((tag) => [tag, spellings.get(searchText(tag)) ?? tag]));
  return new Map([...taggings].map(([key, tags]) => [key, [...new Set(tags.map((tag) => spelled.get(tag) ?? tag))]]));
}

/** A visit's note goes to each row that it has time in, or else to that of its arrival. Keyed by period and key. */
async function readNotes(
  selection: Selection,
  per: Period,
  { column, regroup }: Grouping,
): Promise<Map<string, Set<string>>> {
  const { store, mask, now, range, within } = selection;
  const notes = new Map<string, Set<string>>();
  const query = { where: { ...within, note: { ne: null } }, orderBy: 'arrivedAt' } as const;
  for await (const rows of store.pages(visits, mask.user.id, query)) {
    await mapInSlices(mask.user.id, rows, ({ value: visit }) => {
      const days = [localDay(visit.arrivedAt, visit.place.timeZone), ...timeSpans(visit, now).map(([day]) => day)];
      const cell = cellOf(visit, column) ?? '';
      for (const day of days.filter((one) => one >= range.firstDay && one <= range.lastDay)) {
        for (const key of regroup?.get(cell) ?? [cell]) {
          const row = `${periodName(day, per)} ${key}`;
          if (visit.note) notes.set(row, (notes.get(row) ?? new Set<string>()).add(visit.note));
        }
      }
    });
  }
  return notes;
}

function narrowed(selection: Selection, column: Grouping['column'], values: Map<string, unknown>): Selection {
  const only = (where: Where<VisitField>): Where<VisitField> => ({ ...where, [column]: { in: [...values.keys()] } });
  const underWay = selection.underWay.filter((visit) => values.has(cellOf(visit, column) ?? ''));
  return { ...selection, around: only(selection.around), within: only(selection.within), underWay };
}

export async function timesheet(context: StoreAndClock, user: User, query: TimesheetQuery): Promise<Timesheet> {
  const { firstDay, lastDay, per, by, placeId, tag, stepSeconds, withNotes } = query;
  const categorised = by === 'category' ? { category: { ne: null } } : {};
  const filters = [{ placeId, ...categorised }, await visitsTagged(context.store, user.id, tag)];
  const all = await selectVisits(context, user, { firstDay, lastDay }, filters);
  const [column, regroup] = [COLUMNS[by], by === 'tag' ? await tagsByTagging(all) : undefined];
  const selection = regroup ? narrowed(all, column, regroup) : all;
  const [measured, unions, notes] = await Promise.all([
    measure(selection, 'time', { per, groupBy: column, regroup }),
    measure(selection, 'time', { per }),
    withNotes ? readNotes(selection, per, { column, regroup }) : undefined,
  ]);
  const rows = measured.filter(({ length }) => length > 0);
  const names =
    by === 'place' ? await namePlaces(selection, [...new Set(rows.map(({ group }) => `${group}`))]) : undefined;
  const unionOf = new Map(unions.map((union) => [union.period, union]));
  const inOrder = [...groupBy(rows, ({ period }) => period)].sort(([a], [b]) => a - b);

  const parts = await mapInSlices(user.id, inOrder, ([day, own]) => {
    const period = periodName(day, per);
    const items = own
      .sort((a, b) => b.length - a.length || (`${a.group}` < `${b.group}` ? -1 : 1))
      .map((row) => {
        const key = `${row.group}`;
        const noted = notes && [...(notes.get(`${period} ${key}`) ?? [])];
        return { period, key, name: names?.get(key)?.name ?? key, ...rounded(timeOf(row), stepSeconds), notes: noted };
      });
    return {
      items,
      sum: {
        period,
        ...totalOf(
          own.map((row) => timeOf(row)),
          timeOf(unionOf.get(day)),
          stepSeconds,
        ),
      },
    };
  });
  const periods = parts.map(({ sum }) => sum);
  const total = (field: keyof Sum): number => sumOf(periods, (sum) => sum[field]);
  return {
    items: parts.flatMap(({ items }) => items),
    periods,
    total: { seconds: total('seconds'), estimated: total('estimated'), overlap: total('overlap') },
  };
}
