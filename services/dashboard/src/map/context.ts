import type { Map as MapLibre } from 'maplibre-gl';
import { createContext, use } from 'react';

export const MapContext = createContext<MapLibre | null>(null);

/** For the children of a `MapView`, which are mounted only while its style is ready for layers. */
export function useMap(): MapLibre {
  const map = use(MapContext);
  if (!map) throw new Error('Only the children of a MapView have a map.');
  return map;
}
