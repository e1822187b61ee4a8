import { IconMapPin } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useMemo } from 'react';
import type { Schemas } from '../../api/client.ts';
import { MapView } from '../../map/map-view.tsx';
import type { Area, MapMarker } from '../../map/types.ts';
import { placesQuery } from '../places/queries.ts';
import type { Visit } from './queries.ts';
import { letterOf, toneOf } from './visit-words.ts';

/** About a street: close enough to see a visit's fixes, with the way there. */
const AROUND_METRES = 200;

interface TimelineMapProps {
  /** Undefined until everything that is drawn has loaded, so that the view is fitted once. */
  visits: Visit[] | undefined;
  /** Undefined for search results, which have no stops either. */
  track: Schemas['Fix'][] | undefined;
  /** Changes with the day or the search. */
  subject: string;
  selectedId: string | null;
  select: (id: string) => void;
}

export function TimelineMap({ visits, track, subject, selectedId, select }: TimelineMapProps): ReactNode {
  const all = useQuery(placesQuery).data;
  const selected = visits?.find(({ id }) => id === selectedId);
  const isEmpty = visits?.length === 0 && !track?.length;
  const places = useMemo(() => {
    const visited = new Set(visits?.map(({ place }) => place.id));
    return all?.map((place) => ({
      ...place,
      // Grey out unvisited places and hide their names, or they would bury the track.
      ...(!visited.has(place.id) && { tone: 'grey' as const, name: isEmpty ? place.name : undefined }),
      emphasised: place.id === selected?.place.id,
    }));
  }, [all, visits, selected, isEmpty]);
  // One pin for each place: the selected visit's, or else the first.
  const pins = new Map<string, MapMarker>();
  for (const [index, visit] of visits?.entries() ?? []) {
    const { id, name: label, lat, lon } = visit.place;
    if (pins.has(id) && visit !== selected) continue;
    const face = track ? { text: letterOf(index) } : { icon: IconMapPin };
    const onClick = (): void => select(visit.id);
    pins.set(id, { id, label, lat, lon, ...face, tone: toneOf(visit), emphasised: visit === selected, onClick });
  }
  const around = ({ place }: Visit): Area => ({ ...place, radius: AROUND_METRES });
  const everything = visits && [...visits.map(around), ...(track ?? [])];
  const fit = selected ? [around(selected)] : isEmpty ? all : everything;
  return (
    <MapView
      label="Your track and visits"
      {...{ places, track, fit }}
      markers={[...pins.values()]}
      fitKey={`${subject} ${selected?.place.id} ${isEmpty}`}
    />
  );
}
