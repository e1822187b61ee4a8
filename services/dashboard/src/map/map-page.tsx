import { Group, Stack, Title } from '@mantine/core';
import { type CSSProperties, type ReactNode, useId, useState } from 'react';
import classes from './map-page.module.css';
import { ResizeHandle } from './resize-handle.tsx';

const MAP_PERCENT = 38;

interface MapLayoutProps {
  /** A `MapView`. */
  map: ReactNode;
  /** The panel, with the page's h1. */
  children: ReactNode;
}

/** Fills the window with a map and a panel: side by side on a laptop, the map on top on a phone. */
export function MapLayout({ map, children }: MapLayoutProps): ReactNode {
  const [percent, setPercent] = useState(MAP_PERCENT);
  return (
    <div className={classes.page} style={{ '--map-height': `${percent}%` } as CSSProperties}>
      <div className={classes.panel}>
        <ResizeHandle percent={percent} onChange={setPercent} />
        {children}
      </div>
      <div className={classes.map}>{map}</div>
    </div>
  );
}

/** The part of a `MapLayout`'s panel that scrolls. */
export function PanelBody({ children }: { children: ReactNode }): ReactNode {
  return <div className={classes.scroller}>{children}</div>;
}

/** Stays in view beneath the `PanelBody`. */
export function PanelFooter({ children }: { children: ReactNode }): ReactNode {
  return <div className={classes.footer}>{children}</div>;
}

/** A `MapLayout` whose panel is one body. */
export function MapPage({ map, children, footer }: MapLayoutProps & { footer?: ReactNode }): ReactNode {
  return (
    <MapLayout map={map}>
      <PanelBody>{children}</PanelBody>
      {footer && <PanelFooter>{footer}</PanelFooter>}
    </MapLayout>
  );
}

interface SectionProps {
  title: string;
  /** A link or a small button, beside the title. */
  action?: ReactNode;
  children: ReactNode;
}

/** One titled part of the panel. */
export function Section({ title, action, children }: SectionProps): ReactNode {
  const id = useId();
  return (
    <Stack component="section" gap="sm" className={classes.section} aria-labelledby={id}>
      <Group justify="space-between">
        <Title order={2} fz="md" id={id}>
          {title}
        </Title>
        {action}
      </Group>
      {children}
    </Stack>
  );
}
