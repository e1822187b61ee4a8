import { areaSquareMetres, type Position, type Shape } from '@sojourn/core/geo';
import type { Feature, GeoJsonProperties, Geometry } from 'geojson';
import type { ExpressionSpecification, GeoJSONSource, LayerSpecification, Map as MapLibre } from 'maplibre-gl';
import { type ReactNode, useEffect, useMemo } from 'react';
import { useMap } from './context.ts';
import { labelPositionOf, linesOf, ringsOf } from './geometry.ts';
import { type Palette, usePalette } from './palette.ts';
import type { MapFix, MapPlace } from './types.ts';

type Features = Feature[];

const SOURCES = ['shapes', 'centres', 'names', 'lines', 'fixes', 'edited'] as const;
const COLOUR: ExpressionSpecification = ['get', 'colour'];
/** Below this zoom, most places are smaller than the dot that marks them. */
const SHAPES_FROM_ZOOM = 14;
const TOUCH_TOLERANCE_PIXELS = 8;

const byFlag = (property: string, yes: number, no: number): ExpressionSpecification => [
  'case',
  ['get', property],
  yes,
  no,
];
const byZoom = (...stops: number[]): ExpressionSpecification => ['interpolate', ['linear'], ['zoom'], ...stops];

function shapeLayers(source: string): LayerSpecification[] {
  const line = { 'line-color': COLOUR, 'line-width': byFlag('emphasised', 3, 1.75) };
  const fill = { 'fill-color': COLOUR, 'fill-opacity': byFlag('emphasised', 0.22, 0.12) };
  return [
    { id: `${source}-fill`, source, type: 'fill', paint: fill },
    { id: `${source}-edge`, source, type: 'line', filter: ['!', ['get', 'proposed']], paint: line },
    {
      id: `${source}-dashes`,
      source,
      type: 'line',
      filter: ['get', 'proposed'],
      paint: { ...line, 'line-dasharray': [2, 1.5] },
    },
  ];
}

function ownLayers({ blue, halo, text }: Palette, font: string[]): LayerSpecification[] {
  const fading = byZoom(SHAPES_FROM_ZOOM - 0.5, 1, SHAPES_FROM_ZOOM, 0);
  return [
    ...shapeLayers('sojourn-shapes'),
    {
      id: 'sojourn-lines',
      source: 'sojourn-lines',
      type: 'line',
      layout: { 'line-join': 'round', 'line-cap': 'round' },
      paint: { 'line-color': blue, 'line-width': 2.5, 'line-opacity': 0.6 },
    },
    {
      id: 'sojourn-fixes',
      source: 'sojourn-fixes',
      type: 'circle',
      paint: { 'circle-color': blue, 'circle-opacity': 0.65, 'circle-radius': byZoom(11, 1.25, 17, 3.5) },
    },
    ...shapeLayers('sojourn-edited'),
    // Beneath all the dots, as crowded ones would otherwise hide each other behind their halos.
    {
      id: 'sojourn-halos',
      source: 'sojourn-centres',
      type: 'circle',
      maxzoom: SHAPES_FROM_ZOOM,
      paint: { 'circle-color': halo, 'circle-radius': byFlag('emphasised', 8.5, 6.5), 'circle-opacity': fading },
    },
    {
      id: 'sojourn-centres',
      source: 'sojourn-centres',
      type: 'circle',
      maxzoom: SHAPES_FROM_ZOOM,
      paint: {
        'circle-color': COLOUR,
        'circle-radius': byFlag('emphasised', 7, 5),
        'circle-opacity': fading,
      },
    },
    {
      id: 'sojourn-names',
      source: 'sojourn-names',
      type: 'symbol',
      layout: {
        'text-field': ['get', 'name'],
        'text-font': font,
        'text-size': 13,
        'text-anchor': 'top',
        // When zoomed out, offset the name further, to clear the pin that covers its whole place.
        'text-offset': ['step', ['zoom'], ['literal', [0, 1.2]], SHAPES_FROM_ZOOM, ['literal', [0, 0.5]]],
        'text-padding': byZoom(11, 22, SHAPES_FROM_ZOOM, 3),
        'symbol-sort-key': byFlag('emphasised', 0, 1),
      },
      paint: { 'text-color': text, 'text-halo-color': halo, 'text-halo-width': 1.5 },
    },
  ];
}

/** Gives a newly loaded style the sources and layers that the components below fill. */
export function addOwnLayers(map: MapLibre, palette: Palette, font: string[]): void {
  for (const name of SOURCES)
    map.addSource(`sojourn-${name}`, {
      type: 'geojson',
      data: { type: 'FeatureCollection', features: [] },
      maxzoom: 20,
      // The default simplifies a small circle into a visible polygon.
      tolerance: 0.1,
    });
  for (const layer of ownLayers(palette, font)) map.addLayer(layer);
}

/** The id of the smallest place at a point of the canvas, as a café inside a park is the one meant. */
export function placeAt(map: MapLibre, { x, y }: { x: number; y: number }): string | undefined {
  if (!map.getLayer('sojourn-centres')) return undefined;
  const near = map.queryRenderedFeatures(
    [
      [x - TOUCH_TOLERANCE_PIXELS, y - TOUCH_TOLERANCE_PIXELS],
      [x + TOUCH_TOLERANCE_PIXELS, y + TOUCH_TOLERANCE_PIXELS],
    ],
    { layers: ['sojourn-centres'] },
  );
  const under = map.queryRenderedFeatures([x, y], { layers: ['sojourn-shapes-fill'] });
  return [...near, ...under].sort((a, b) => a.properties.size - b.properties.size)[0]?.properties.id;
}

function useSource(name: (typeof SOURCES)[number], features: Features): void {
  const map = useMap();
  useEffect(() => {
    const set = (shown: Features): unknown =>
      map.getSource<GeoJSONSource>(`sojourn-${name}`)?.setData({ type: 'FeatureCollection', features: shown });
    set(features);
    // Clear the edited place on unmount. The other sources' components live as long as the map.
    return name === 'edited' ? () => void set([]) : undefined;
  }, [map, name, features]);
}

function feature(geometry: Geometry, properties: GeoJsonProperties = {}): Feature {
  return { type: 'Feature', geometry, properties };
}

function propertiesOf(place: MapPlace, palette: Palette): GeoJsonProperties {
  const { id, name = '', tone = 'sea', emphasised = false, proposed = false } = place;
  return { id, name, colour: palette[tone], emphasised, proposed, size: areaSquareMetres(place as Shape) || 0 };
}

function shapesOf(places: MapPlace[], palette: Palette): Features {
  return places.map((place) => feature({ type: 'Polygon', coordinates: ringsOf(place) }, propertiesOf(place, palette)));
}

export function PlaceLayers({ places }: { places: MapPlace[] }): ReactNode {
  const palette = usePalette();
  const [shapes, centres, names] = useMemo((): [Features, Features, Features] => {
    const points = (at: (place: MapPlace) => number[]): Features =>
      places
        .filter(({ name }) => name !== undefined)
        .map((place) => feature({ type: 'Point', coordinates: at(place) }, propertiesOf(place, palette)));
    return [shapesOf(places, palette), points(({ lon, lat }) => [lon, lat]), points(labelPositionOf)];
  }, [places, palette]);
  useSource('shapes', shapes);
  useSource('centres', centres);
  useSource('names', names);
  return null;
}

/** A source of its own, so that dragging one place does not redraw a thousand. */
export function EditedLayer({ place }: { place: MapPlace }): ReactNode {
  const palette = usePalette();
  const shapes = useMemo(() => shapesOf([place], palette), [place, palette]);
  useSource('edited', shapes);
  return null;
}

export function FixLayers({ track, dots }: { track: MapFix[]; dots: Position[] }): ReactNode {
  const lines = useMemo(
    () => linesOf(track).map((coordinates) => feature({ type: 'LineString', coordinates })),
    [track],
  );
  const fixes = useMemo(
    () => [feature({ type: 'MultiPoint', coordinates: [...track, ...dots].map(({ lon, lat }) => [lon, lat]) })],
    [track, dots],
  );
  useSource('lines', lines);
  useSource('fixes', fixes);
  return null;
}
