import { ActionIcon } from '@mantine/core';
import { IconDeviceMobile, IconFocus2 } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useMemo, useState } from 'react';
import { useLocation } from 'wouter';
import type { Schemas } from '../../api/client.ts';
import { MapView } from '../../map/map-view.tsx';
import type { MapMarker } from '../../map/types.ts';
import { placeLink } from '../places/link.ts';
import { onMap, type Place } from '../places/modes.ts';
import classes from './now.module.css';
import { sendersQuery, trailQuery } from './queries.ts';

/** Enough of the surroundings to know where one is. */
const AROUND_METRES = 300;

export function NowMap({ now, places }: { now: Schemas['Now'] | undefined; places: Place[] | undefined }): ReactNode {
  const [, navigate] = useLocation();
  const senders = useQuery(sendersQuery).data;
  const trail = useQuery(trailQuery).data;
  const [recentred, setRecentred] = useState(0);
  const current = (now?.dwell ?? now?.visit)?.place;
  const currentId = current?.id;
  const here = now?.devices.find(({ followed }) => followed)?.position;
  const drawn = useMemo(() => places?.map((place) => onMap(place, place.id === currentId)), [places, currentId]);
  const markers = now?.devices.flatMap(({ id, position, followed }): MapMarker[] => {
    const label = senders?.find((sender) => sender.id === id)?.name ?? 'A device';
    if (!position) return [];
    if (followed) return [{ ...position, id, label: `You, by ${label}`, emphasised: true }];
    return [{ ...position, id, label, icon: IconDeviceMobile, tone: 'grey' }];
  });
  // Refit the view only in steps of about 200 m, so that jitter in the fixes does not interrupt the user's panning.
  const step = here && [here.lat, here.lon].map((degrees) => Math.round(degrees * 500));
  return (
    <>
      <MapView
        label="Map of where you are"
        places={drawn}
        track={trail}
        markers={markers}
        fit={here ? [{ ...here, radius: AROUND_METRES }, ...(current ? [current] : [])] : now && places}
        fitKey={`${currentId ?? step} ${recentred}`}
        onPlaceClick={(id) => navigate(placeLink(id))}
      />
      {here && (
        <ActionIcon
          className={classes.recentre}
          variant="default"
          size={36}
          aria-label="Show where I am"
          title="Show where I am"
          onClick={() => setRecentred(recentred + 1)}
        >
          <IconFocus2 size={20} aria-hidden />
        </ActionIcon>
      )}
    </>
  );
}
