import { dateOfDay } from '@sojourn/core/time';
import { visits } from '../tables.ts';
import { measure, type Selection, type Time, timeOf } from './selection.ts';

/** The days that have a visit, in order, each with its time and the number of visits that began on it. */
export async function calendarOf(selection: Selection): Promise<(Time & { date: string; visits: number })[]> {
  const { store, mask, range, around } = selection;
  const where = { ...around, firstDay: { gte: range.firstDay, lte: range.lastDay } };
  const [times, arrivals] = await Promise.all([
    measure(selection, 'time', { per: 'day' }),
    store.groups(visits, mask.user.id, { where, by: ['firstDay'] }),
  ]);
  const timeOn = new Map(times.map((time) => [time.period, time]));
  const countOn = new Map(arrivals.map(({ firstDay, count }) => [Number(firstDay), count]));
  return [...new Set([...timeOn.keys(), ...countOn.keys()])]
    .sort((a, b) => a - b)
    .map((day) => ({ date: dateOfDay(day), visits: countOn.get(day) ?? 0, ...timeOf(timeOn.get(day)) }));
}
