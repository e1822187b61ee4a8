import type { Icon } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import classes from './map-page.module.css';
import { usePalette } from './palette.ts';
import type { Tone } from './types.ts';

/** An icon beside the map, in the colour that its subject has on the map. */
export function ToneIcon({ icon: Picture, tone, size = 36 }: { icon: Icon; tone: Tone; size?: number }): ReactNode {
  return (
    <span className={classes.medallion} style={{ color: usePalette()[tone], width: size, height: size }}>
      <Picture size={size * 0.54} stroke={1.8} aria-hidden />
    </span>
  );
}
