import { pointCellsAround } from '@sojourn/core/geo';
import type { Haunt, PastVisits } from '@sojourn/core/ranking';
import { groupBy } from '@sojourn/runtime/collections';
import type { Reader } from '@sojourn/store';
import { stays } from '@sojourn/tracking';
import { visits } from '../tables.ts';
import type { Circle } from './candidates.ts';

/** By venue, the visits that the user stands by. The database tallies them, so a daily café costs few rows. */
export async function pastVisits(
  store: Reader,
  userId: string,
  venueIds: string[],
): Promise<Map<string, PastVisits[]>> {
  if (venueIds.length === 0) return new Map();
  const where = { placeId: { in: [...new Set(venueIds)] }, habit: { gt: '' } };
  const totals = await store.totals(visits, userId, { where, groupBy: 'habit', sum: 'arrivedAt' });
  const tallies = totals.map(({ group, count, sum }) => {
    const [venueId = '', slot] = String(group).split(' ');
    return { venueId, slot: Number(slot), count, time: sum / count };
  });
  return groupBy(tallies, ({ venueId }) => venueId);
}

export async function hauntsAround(store: Reader, userId: string, circles: Circle[]): Promise<Haunt[]> {
  const cells = new Set(circles.flatMap((circle) => pointCellsAround(circle, circle.radius)));
  const where = { hauntCell: { in: [...cells] } };
  const totals = await store.totals(stays, userId, { where, groupBy: 'haunt', sum: 'from' });
  return totals.map(({ group, count, sum }) => {
    const [lat = 0, lon = 0] = String(group).split(',').map(Number);
    return { lat, lon, count, time: sum / count };
  });
}
