import { isUsablePosition } from '@sojourn/core/geo';
import { IconMapPin } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useMemo } from 'react';
import type { Schemas } from '../../api/client.ts';
import { MapView } from '../../map/map-view.tsx';
import type { Area, MapMarker } from '../../map/types.ts';
import { placesQuery } from '../places/queries.ts';
import type { Stop } from './stops.ts';
import { letterOf } from './visit-words.ts';

/** About a street: close enough to see a visit's fixes, with the way there. */
const AROUND_METRES = 200;

interface TimelineMapProps {
  /** Undefined until everything that is drawn has loaded, so that the view is fitted once. */
  stops: Stop[] | undefined;
  /** Undefined for search results, which have no letters either. */
  track: Schemas['Fix'][] | undefined;
  /** Changes with the day or the search. */
  subject: string;
  selectedId: string | null;
  select: (id: string) => void;
}

export function TimelineMap({ stops, track, subject, selectedId, select }: TimelineMapProps): ReactNode {
  const all = useQuery(placesQuery).data;
  // An imported check-in may have no position.
  const located = stops?.filter(isUsablePosition);
  const selected = located?.find(({ id }) => id === selectedId);
  const isEmpty = located?.length === 0 && !track?.length;
  const places = useMemo(() => {
    const visited = new Set(stops?.map(({ spotId }) => spotId));
    return all?.map((place) => ({
      ...place,
      // Grey out unvisited places and hide their names, or they would bury the track.
      ...(!visited.has(place.id) && { tone: 'grey' as const, name: isEmpty ? place.name : undefined }),
      emphasised: place.id === selected?.spotId,
    }));
  }, [all, stops, selected, isEmpty]);
  // One pin for each spot: the selected stop's, or else the first.
  const pins = new Map<string, MapMarker>();
  for (const [index, stop] of stops?.entries() ?? []) {
    const { spotId: id, name: label, lat, lon, tone } = stop;
    if (!isUsablePosition(stop) || (pins.has(id) && stop !== selected)) continue;
    const face = track ? { text: letterOf(index) } : { icon: IconMapPin };
    pins.set(id, { id, label, lat, lon, ...face, tone, emphasised: stop === selected, onClick: () => select(stop.id) });
  }
  const around = ({ lat, lon }: Stop): Area => ({ lat, lon, radius: AROUND_METRES });
  const everything = located && [...located.map(around), ...(track ?? [])];
  const fit = selected ? [around(selected)] : isEmpty ? all : everything;
  return (
    <MapView
      label="Your track, visits and stays"
      {...{ places, track, fit }}
      markers={[...pins.values()]}
      fitKey={`${subject} ${selected?.spotId} ${isEmpty}`}
    />
  );
}
