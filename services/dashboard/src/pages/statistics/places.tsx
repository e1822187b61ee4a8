import { Card, Text } from '@mantine/core';
import { isUsablePosition } from '@sojourn/core/geo';
import { type ReactNode, useMemo } from 'react';
import { useLocation } from 'wouter';
import type { Schemas } from '../../api/client.ts';
import { Bars } from '../../charts/bars.tsx';
import { formatCount } from '../../format/amounts.ts';
import { formatDay } from '../../format/calendar.ts';
import { MapView } from '../../map/map-view.tsx';
import type { MapPlace } from '../../map/types.ts';
import { Panel } from '../../ui/panel.tsx';
import { placeLink } from '../places/link.ts';

type Visited = { visited: Schemas['PlacesReport'] };

/** The report holds no outlines, and a bare point would vanish as the map is zoomed in. */
const MARK_METRES = 25;

export function VisitedMap({ visited: { items, spots } }: Visited): ReactNode {
  const [, navigate] = useLocation();
  // Each one's id is the address that it leads to.
  const places = useMemo(
    (): MapPlace[] => [
      ...spots.map(({ lat, lon, lastDay }) => ({
        id: `/timeline?day=${lastDay}`,
        name: '',
        lat,
        lon,
        radius: MARK_METRES,
        tone: 'grey' as const,
      })),
      // An imported venue may have no position.
      ...items
        .filter(isUsablePosition)
        .map(({ id, name, lat, lon }) => ({ id: placeLink(id), name, lat, lon, radius: MARK_METRES })),
    ],
    [items, spots],
  );
  const shown = [
    items.length > 0 && formatCount(items.length, 'place'),
    spots.length > 0 && `${formatCount(spots.length, 'unnamed spot')} in grey`,
  ];
  const words = shown.filter(Boolean).join(', and ');
  return (
    <Card component="section" aria-label="Map" p={0} mih="20rem">
      <div style={{ flex: 1, display: 'grid' }}>
        <MapView inset height="auto" label={`Map of ${words}`} places={places} fit={places} onPlaceClick={navigate} />
      </div>
      <Text size="xs" c="dimmed" px="lg" py="xs">
        Everywhere you went: {words}.
      </Text>
    </Card>
  );
}

export function NewPlaces({ visited }: Visited): ReactNode {
  const found = visited.items.filter(({ isNew }) => isNew).sort((a, b) => b.firstDay.localeCompare(a.firstDay));
  const description =
    found.length > 0
      ? `${formatCount(found.length, 'place')} first visited in this range, the latest first.`
      : 'No place was first visited in this range.';
  return (
    <Panel title="New places" description={description}>
      {found.length > 0 && (
        <Bars
          label="New places"
          items={found}
          barOf={({ id, name, visits, firstDay }) => ({
            href: placeLink(id),
            name,
            value: visits,
            amount: formatCount(visits, 'visit'),
            detail: `first on ${formatDay(firstDay)}`,
          })}
        />
      )}
    </Panel>
  );
}
