import { useState } from 'react';
import type { Area } from '../../map/types.ts';
import type { Listing } from './list/use-listing.ts';

/** Shown around a small place, so that the fixes that just miss it are in view. */
const SURROUNDINGS_METRES = 130;

export function withSurroundings(shape: Area): Area[] {
  return [shape, { lat: shape.lat, lon: shape.lon, radius: SURROUNDINGS_METRES }];
}

interface Subject {
  listing: Listing;
  fixes: Area[];
  /** Of the place that is open or being edited, as is `shape`. */
  id: string | undefined;
  shape: Area | undefined;
}

interface View {
  fit: Area[] | undefined;
  fitKey: number;
  /** Brings `areas` into view, or without them the edited place. */
  show(areas?: Area[]): void;
}

/** The map follows the filter and a place that is opened. Closing the editor leaves it where it is. */
export function useView({ listing: { applied: filter, shown, query }, fixes, id, shape }: Subject): View {
  const [view, setView] = useState({ id, filter, fitKey: 0, areas: undefined as Area[] | undefined });
  const show = (areas?: Area[]): void => setView((before) => ({ ...before, areas, fitKey: before.fitKey + 1 }));
  if (view.id !== id || view.filter !== filter) {
    const hasClosed = id === undefined && view.id !== undefined;
    setView({ id, filter, areas: undefined, fitKey: view.fitKey + (hasClosed ? 0 : 1) });
  }
  const edited = shape && withSurroundings(shape);
  const listed = view.areas ?? (query.data?.length === 0 ? fixes : shown);
  return { fit: id ? edited : listed, fitKey: view.fitKey, show };
}
