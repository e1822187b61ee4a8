import type { ReactNode } from 'react';
import classes from './map-page.module.css';

interface MapPageProps {
  /** A `MapView`. */
  map: ReactNode;
  /** The panel, with the page's h1. It scrolls by itself. */
  children: ReactNode;
  /** Stays in view beneath the panel. */
  footer?: ReactNode;
}

/** Fills the window with a map and a panel: side by side on a laptop, the map on top on a phone. */
export function MapPage({ map, children, footer }: MapPageProps): ReactNode {
  return (
    <div className={classes.page}>
      <div className={classes.panel}>
        <div className={classes.scroller}>{children}</div>
        {footer && <div className={classes.footer}>{footer}</div>}
      </div>
      <div className={classes.map}>{map}</div>
    </div>
  );
}
