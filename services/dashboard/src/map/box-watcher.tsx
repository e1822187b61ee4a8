import { wrapDegrees } from '@sojourn/core/geo';
import { type ReactNode, useEffect } from 'react';
import { useMap } from './context.ts';

/** West is greater than east for a box that crosses 180°. */
export type Box = [west: number, south: number, east: number, north: number];

/** A child of `MapView` that reports what is in view: at first, and after each move. */
export function BoxWatcher({ onChange }: { onChange: (box: Box) => void }): ReactNode {
  const map = useMap();
  useEffect(() => {
    function report(): void {
      const [[west, south], [east, north]] = map.getBounds().toArray();
      onChange(east - west >= 360 ? [-180, south, 180, north] : [wrapDegrees(west), south, wrapDegrees(east), north]);
    }
    report();
    return map.on('moveend', report).unsubscribe;
  }, [map, onChange]);
  return null;
}
