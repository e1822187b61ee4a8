import { Card } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client.ts';
import { Figure, Figures } from '../../charts/figures.tsx';
import { formatCount, formatDistance } from '../../format/amounts.ts';
import { formatEstimated, formatHours } from '../../format/hours.ts';
import { visitsLink } from './address.ts';
import { useDistanceReport, useTimeReport, useTownsReport } from './queries.ts';
import type { Range } from './range.ts';

/** Stands in for a figure, so that the page does not jump as they arrive. */
function pending({ isError }: { isError: boolean }): { value: string; note: string } {
  return { value: '–', note: isError ? 'did not load' : 'adding up' };
}

export function Totals({ range, visited }: { range: Range; visited: Schemas['PlacesReport'] }): ReactNode {
  const [time, towns, distance] = [
    useTimeReport({ ...range, by: 'place' }),
    useTownsReport(range),
    useDistanceReport(range),
  ];
  const href = visitsLink(range);
  const visits = visited.items.reduce((sum, place) => sum + place.visits, 0);
  const [total, where, way] = [time.data?.total, towns.data, distance.data];
  return (
    <Card component="section" aria-label="Totals">
      <Figures>
        <Figure
          label="Time at places"
          {...(total ? { href, value: formatHours(total.seconds), note: formatEstimated(total) } : pending(time))}
        />
        <Figure
          label="Visits"
          href={href}
          value={visits.toLocaleString()}
          note={`to ${formatCount(visited.items.length, 'place')}`}
        />
        <Figure
          label="Towns"
          {...(where
            ? {
                href,
                value: where.towns.length.toLocaleString(),
                note: `in ${formatCount(where.countries.length, 'country', 'countries')}`,
              }
            : pending(towns))}
        />
        <Figure
          label="Estimated distance"
          {...(way ? { href, value: formatDistance(way.metres), note: 'in straight lines' } : pending(distance))}
        />
      </Figures>
    </Card>
  );
}
