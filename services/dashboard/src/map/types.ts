import type { Position } from '@sojourn/core/geo';
import type { Icon } from '@tabler/icons-react';
import type { ReactNode } from 'react';

export type Tone = 'sea' | 'blue' | 'amber' | 'violet' | 'red' | 'grey';

/** A point, a circle of `radius` metres, or a polygon. The API's places and fixes fit as they are. */
export interface Area extends Position {
  radius?: number;
  polygon?: number[][][];
}

export interface MapPlace extends Area {
  id: string;
  name?: string;
  tone?: Tone;
  /** Highlighted, as when it is selected. */
  emphasised?: boolean;
  /** Drawn as a dashed outline, as something that is only proposed. */
  proposed?: boolean;
}

export interface MapFix extends Position {
  time?: string;
  /** The line joins only fixes of one device. */
  device?: string;
}

export interface MapMarker extends Position {
  id: string;
  /** Its accessible name and its tooltip. */
  label: string;
  /** A pin holds this icon, or a character or two. With neither it is the dot that means "you are here". */
  icon?: Icon;
  text?: string;
  tone?: Tone;
  emphasised?: boolean;
  onClick?: () => void;
}

/** The map redraws an array whenever it is a new one, so keep large ones in `useMemo`. */
export interface MapViewProps {
  /** Says what the map shows, to those who cannot see it. */
  label: string;
  /** Any CSS height. By default it fills its parent. */
  height?: string | number;
  /**
   * For a map within a page that scrolls: it has round corners, and the wheel or one finger scrolls the page, not the
   * map.
   */
  inset?: boolean;
  places?: MapPlace[];
  /** Fixes in order of time, drawn as dots joined by a line. */
  track?: MapFix[];
  /** Fixes drawn as dots alone. */
  dots?: Position[];
  markers?: MapMarker[];
  /** What to bring into view: as soon as there is any, and again only when `fitKey` changes. */
  fit?: Area[];
  fitKey?: string | number;
  /** A click or tap, or Enter for the middle of the map. */
  onClick?: (position: Position) => void;
  /** Takes the place of `onClick` over a place. */
  onPlaceClick?: (id: string) => void;
  /** Tools that work on the map itself, through `useMap`. */
  children?: ReactNode;
}
