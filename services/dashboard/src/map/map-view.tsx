import { lazy, type ReactNode, Suspense } from 'react';
import classes from './map.module.css';
import type { MapViewProps } from './types.ts';

const LiveMap = lazy(() => import('./live-map.tsx'));

/** The map. MapLibre is loaded lazily, so the page around it never waits. */
export function MapView({ height = '100%', ...props }: MapViewProps): ReactNode {
  return (
    <div className={classes.frame} data-inset={props.inset || undefined} style={{ height }}>
      <Suspense fallback={<div className={classes.notice} role="status" aria-label="Loading" />}>
        <LiveMap {...props} />
      </Suspense>
    </div>
  );
}
