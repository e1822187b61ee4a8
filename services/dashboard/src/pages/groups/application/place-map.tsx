import { Paper } from '@mantine/core';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { BoxWatcher } from '../../../map/box-watcher.tsx';
import { MapView } from '../../../map/map-view.tsx';
import { PlaceSearchField, usePlaceSearch } from '../place-search.tsx';
import { PlaceRows, PlacesPanel } from '../places.tsx';
import { usePlacesInView } from '../places-in-view.ts';
import type { Household } from '../queries.ts';

export function PlaceMap(household: Household): ReactNode {
  const { group, members, places } = household;
  const base = `/groups/${group.id}/application/places`;
  const [, navigate] = useLocation();
  const found = usePlaceSearch(household);
  const inView = usePlacesInView(group.id, found.words);
  if (places.length === 0) {
    return (
      <PlacesPanel base={base} description="The group has none yet. Your server can send its whole list at once." />
    );
  }
  return (
    <PlacesPanel base={base} description="One list for all the group’s people. Search by name, tag or your own id.">
      <PlaceSearchField {...found} />
      <MapView
        label="Map of the group’s places"
        inset
        height="min(26rem, 50dvh)"
        places={inView.places}
        fit={found.places}
        fitKey={found.words}
        onPlaceClick={(id) => navigate(`${base}/${id}`)}
      >
        <BoxWatcher onChange={inView.setBox} />
        {inView.shortfall && (
          <Paper pos="absolute" top={10} left={10} mr={10} px="xs" py={4} fz="xs" shadow="xs" role="status">
            {inView.shortfall}
          </Paper>
        )}
      </MapView>
      <PlaceRows base={base} places={found.places} members={members} />
    </PlacesPanel>
  );
}
