import type { Position } from '@sojourn/core/geo';
import { Marker } from 'maplibre-gl';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { createPortal } from 'react-dom';
import { useMap } from './context.ts';
import classes from './map.module.css';
import { usePalette } from './palette.ts';
import type { MapMarker } from './types.ts';

interface AnchoredProps extends Position {
  raised?: boolean;
  /** Makes it draggable. */
  onDrag?: (to: Position) => void;
  children: ReactNode;
}

/** Shows its children at a position on the map. React renders them, so a name can never become markup. */
export function Anchored({ lat, lon, raised, onDrag, children }: AnchoredProps): ReactNode {
  const map = useMap();
  const [marker] = useState(() => new Marker({ element: document.createElement('div'), draggable: Boolean(onDrag) }));
  const dragged = useEffectEvent(() => {
    const to = marker.getLngLat().wrap();
    onDrag?.({ lat: to.lat, lon: to.lng });
  });
  useEffect(() => {
    marker.setLngLat([lon, lat]).getElement().style.zIndex = raised ? '1' : '';
  }, [marker, lat, lon, raised]);
  useEffect(() => {
    const element = marker.addTo(map).getElement();
    // MapLibre gives every marker the role of a button, but the children have roles and labels of their own.
    for (const name of ['role', 'aria-label']) element.removeAttribute(name);
    const { unsubscribe } = marker.on('drag', () => dragged());
    return () => {
      unsubscribe();
      marker.remove();
    };
  }, [map, marker]);
  return createPortal(children, marker.getElement());
}

export function Pin({ lat, lon, label, icon: Picture, text, tone, emphasised, onClick }: MapMarker): ReactNode {
  const palette = usePalette();
  const isDot = !Picture && !text;
  const shared = {
    className: isDot ? classes.dot : classes.pin,
    style: { '--tone': palette[tone ?? (isDot ? 'blue' : 'sea')], color: palette.halo },
    title: label,
    'aria-label': label,
    'data-emphasised': emphasised || undefined,
    children: Picture ? <Picture size={16} stroke={2.2} aria-hidden /> : text,
  };
  return (
    <Anchored lat={lat} lon={lon} raised={emphasised}>
      {onClick ? <button type="button" onClick={onClick} {...shared} /> : <div role="img" {...shared} />}
    </Anchored>
  );
}
