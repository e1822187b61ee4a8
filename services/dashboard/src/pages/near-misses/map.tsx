import { skipToken, useQuery } from '@tanstack/react-query';
import { type CSSProperties, type ReactNode, useMemo } from 'react';
import { api, body } from '../../api/client.ts';
import { formatDuration } from '../../format/amounts.ts';
import { MapView } from '../../map/map-view.tsx';
import { usePalette } from '../../map/palette.ts';
import type { MapPlace } from '../../map/types.ts';
import { onMap, type Place } from '../places/modes.ts';
import { type NearMiss, REASONS } from './card.tsx';
import classes from './near-misses.module.css';

const NONE: never[] = [];

/** A place, and the fixes of a range of time to draw against it. */
export interface Scene {
  place: Place;
  from: string;
  to: string;
  nearMisses: NearMiss[];
}

function proposalsOf({ id, place, change, applied }: NearMiss): MapPlace[] {
  const { radius, polygon } = change ?? {};
  if (applied || !(place.polygon ? polygon : radius)) return [];
  return [{ id, lat: place.lat, lon: place.lon, radius, polygon, tone: 'amber', proposed: true }];
}

/** With no scene it shows `places`. */
export function SceneMap({ scene, places }: { scene: Scene | undefined; places: Place[] | undefined }): ReactNode {
  const { place, from, to, nearMisses = NONE } = scene ?? {};
  const { amber, blue } = usePalette();
  const track = useQuery({
    queryKey: ['history', 'scene', from, to],
    queryFn:
      from && to
        ? async () => (await body(api.GET('/api/v1/history/fixes', { params: { query: { from, to } } }))).items
        : skipToken,
  }).data;
  const proposals = useMemo(() => nearMisses.flatMap(proposalsOf), [nearMisses]);
  const drawn = useMemo(
    () => (place ? [...proposals, onMap(place, true)] : (places?.map((each) => onMap(each)) ?? NONE)),
    [place, proposals, places],
  );
  const markers = nearMisses.map(({ id, lat, lon, reason, figures }) => {
    const label = `Stayed here ${formatDuration(figures.stayedSeconds)}`;
    return { id, lat, lon, label, icon: REASONS[reason].icon, tone: 'amber' as const };
  });
  return (
    <>
      <MapView
        label={place ? `Map of your fixes around ${place.name}` : 'Map of your places'}
        places={drawn}
        track={track}
        markers={markers}
        fit={[...drawn, ...markers]}
        fitKey={`${place?.id} ${from} ${markers.length}`}
      />
      {place && (
        <ul
          className={classes.legend}
          style={{ '--amber': amber, '--blue': blue } as CSSProperties}
          aria-label="Key to the map"
        >
          <li data-key="fixes">Your fixes</li>
          {markers.length > 0 && <li data-key="stay">The stay</li>}
          {proposals.length > 0 && <li data-key="proposal">Proposed edge</li>}
        </ul>
      )}
    </>
  );
}
