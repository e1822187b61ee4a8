import { wrapDegrees } from '@sojourn/core/geo';
import { IconMapOff } from '@tabler/icons-react';
import type { Map as MapLibre, MapMouseEvent, Point, StyleSpecification } from 'maplibre-gl';
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { Empty } from '../ui/states.tsx';
import { labelFont, useBaseStyle } from './base-style.ts';
import { MapContext } from './context.ts';
import { createMap } from './create-map.ts';
import { boundsOf } from './geometry.ts';
import { addOwnLayers, FixLayers, PlaceLayers, placeAt } from './layers.tsx';
import classes from './map.module.css';
import { usePalette } from './palette.ts';
import { Pin } from './pin.tsx';
import type { MapViewProps } from './types.ts';

const NONE: never[] = [];
const CLOSEST_FIT_ZOOM = 17;

/** Gives the map its style. It is ready once that has loaded and has Sojourn's layers on top. */
function useStyle(map: MapLibre): { isReady: boolean; failed: boolean } {
  const { style, failed, refuse } = useBaseStyle();
  const palette = usePalette();
  const [loaded, setLoaded] = useState<{ style: StyleSpecification; palette: unknown }>();
  const refuseStyle = useEffectEvent(refuse);
  useEffect(() => {
    let hasLoaded = false;
    const subscriptions = [
      map.on('style.load', () => {
        hasLoaded = true;
        addOwnLayers(map, palette, labelFont(style));
        setLoaded({ style, palette });
      }),
      // An error before the style has loaded means that the style is broken. A later one is a missing tile, which only
      // leaves a gap.
      map.on('error', () => hasLoaded || refuseStyle()),
    ];
    map.setStyle(style, { diff: false });
    return () => {
      for (const { unsubscribe } of subscriptions) unsubscribe();
      setLoaded(undefined);
    };
  }, [map, style, palette]);
  return { isReady: loaded?.style === style && loaded.palette === palette, failed };
}

function useFit(map: MapLibre, { fit = NONE, fitKey }: MapViewProps): void {
  const fitted = useRef<{ key: unknown }>(undefined);
  useEffect(() => {
    if (fit.length === 0 || (fitted.current && fitted.current.key === fitKey)) return;
    const { clientWidth, clientHeight } = map.getContainer();
    const padding = Math.min(clientWidth, clientHeight) / 5;
    const animate = fitted.current !== undefined;
    map.resize().fitBounds(boundsOf(fit), { padding, maxZoom: CLOSEST_FIT_ZOOM, animate, duration: 600 });
    fitted.current = { key: fitKey };
  }, [map, fit, fitKey]);
}

function useClicks(map: MapLibre, { onClick, onPlaceClick }: MapViewProps): void {
  const choose = useEffectEvent((point: Point) => {
    const id = onPlaceClick && placeAt(map, point);
    const { lat, lng } = map.unproject(point);
    if (id) onPlaceClick(id);
    else onClick?.({ lat, lon: wrapDegrees(lng) });
  });
  const hover = useEffectEvent(({ point }: MapMouseEvent) => {
    if (onPlaceClick && !map.isMoving()) map.getCanvas().style.cursor = placeAt(map, point) ? 'pointer' : '';
  });
  useEffect(() => {
    const canvas = map.getCanvas();
    const onKey = ({ key }: KeyboardEvent): void => {
      if (key === 'Enter') choose(map.project(map.getCenter()));
    };
    canvas.addEventListener('keydown', onKey);
    const subscriptions = [
      map.on('click', ({ point, originalEvent }) => originalEvent.target === canvas && choose(point)),
      map.on('mousemove', (event) => hover(event)),
    ];
    return () => {
      canvas.removeEventListener('keydown', onKey);
      for (const { unsubscribe } of subscriptions) unsubscribe();
    };
  }, [map]);
}

function Contents({ map, ...props }: MapViewProps & { map: MapLibre }): ReactNode {
  const { label, places = NONE, track = NONE, dots = NONE, markers = NONE, onClick, onPlaceClick, children } = props;
  const { isReady, failed } = useStyle(map);
  const canChoose = Boolean(onClick ?? onPlaceClick);
  useFit(map, props);
  useClicks(map, props);
  useEffect(() => {
    const keys = `Arrow keys move it, plus and minus zoom${canChoose ? ', and Enter chooses its middle' : ''}.`;
    map.getCanvas().setAttribute('aria-label', `${label}. ${keys}`);
  }, [map, label, canChoose]);
  return (
    <MapContext value={map}>
      {markers.map((marker) => (
        <Pin key={marker.id} {...marker} />
      ))}
      {isReady ? (
        <>
          <PlaceLayers places={places} />
          <FixLayers track={track} dots={dots} />
          {children}
        </>
      ) : (
        <div role="status" aria-label="Loading" />
      )}
      {canChoose && <div className={classes.crosshair} />}
      {failed && <div className={classes.failed}>The street map did not load</div>}
    </MapContext>
  );
}

export default function LiveMap(props: MapViewProps): ReactNode {
  const { inset = false } = props;
  const container = useRef<HTMLDivElement>(null);
  const [map, setMap] = useState<MapLibre | null>();
  useEffect(() => {
    const created = createMap(container.current as HTMLElement, inset);
    setMap(created);
    // Remove the map only after the children's effects have removed their layers from it.
    return () => queueMicrotask(() => created?.remove());
  }, [inset]);
  return (
    <>
      <div ref={container} className={classes.canvas} />
      {map && <Contents map={map} {...props} />}
      {map === null && (
        <div className={classes.notice}>
          <Empty icon={IconMapOff} color="gray" title="This browser cannot draw the map">
            It needs WebGL. Everything else works without it.
          </Empty>
        </div>
      )}
    </>
  );
}
