import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { GROUPS_KEY } from '../../api/keys.ts';
import type { Box } from '../../map/box-watcher.tsx';
import { type GroupPlace, readPlaces } from './queries.ts';

const MOST_DRAWN = 500;
const NONE: never[] = [];

interface PlacesInView {
  places: GroupPlace[];
  /** Why the map does not show all that is there. */
  shortfall: string | undefined;
  /** For the map's `BoxWatcher`. */
  setBox(box: Box): void;
}

/** The group's places on the part of a map that is in view, or those of them that match `words`. */
export function usePlacesInView(groupId: string, words = ''): PlacesInView {
  const [box, setBox] = useState<Box>();
  const query = box && { box: box.join(), search: words || undefined, limit: MOST_DRAWN };
  const { data, error } = useQuery({
    queryKey: [...GROUPS_KEY, groupId, 'places-in-view', query],
    queryFn: query ? ({ signal }) => readPlaces(groupId, query, signal) : skipToken,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const cut = data?.next ? `Only ${MOST_DRAWN} of the places here are drawn. Zoom in to see the others.` : undefined;
  return {
    places: data?.items ?? NONE,
    shortfall: error ? `The map’s places did not load. ${error.message}` : cut,
    setBox,
  };
}
