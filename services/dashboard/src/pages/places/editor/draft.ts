import type { Position } from '@sojourn/core/geo';
import {
  DEFAULT_COOLDOWN_SECONDS,
  DEFAULT_DWELL_SECONDS,
  DEFAULT_RADIUS_METRES,
  PLACE_LIMITS,
  polygonCentre,
  type Ring,
  reachMetres,
  type Shape,
  wrapDegrees,
} from '@sojourn/core/geo';
import { ringsOf } from '../../../map/geometry.ts';
import type { Area } from '../../../map/types.ts';
import type { Place } from '../modes.ts';

const FIRST_CORNERS = 6;

/** Where a new place starts from: a click, a search result or a suggestion. */
export type Seed = Area & { name?: string };

/** A place as it stands in the editor. */
export interface Draft extends Pick<Place, 'name' | 'dwell' | 'cooldown' | 'mode'> {
  /** Undefined until a new place has been put somewhere. */
  shape: Shape | undefined;
  hours: NonNullable<Place['hours']> | null;
  message: string;
  tags: string[];
  /** Only where the user has chosen one in this edit. */
  timeZone?: string;
  /** The destinations switched on or off in this edit, by id. */
  destinationSwitches: Record<string, boolean>;
  isDrawing: boolean;
  /** The last switch between circle and polygon, so that switching back loses nothing. */
  lastSwitch?: { from: Shape; to: Shape };
}

export interface Editing {
  draft: Draft;
  /** What the draft is a change of. */
  base: Draft;
  /** Undefined for a new place. */
  saved: Place | undefined;
  isChanged: boolean;
  change(fields: Partial<Draft>): void;
}

function shapeOf({ lat, lon, radius = DEFAULT_RADIUS_METRES, polygon }: Area): Shape {
  return polygon ? { lat, lon, polygon: polygon as Ring[] } : { lat, lon, radius };
}

export function draftOf(from: (Seed & Partial<Place>) | undefined): Draft {
  return {
    name: from?.name ?? '',
    shape: from && shapeOf(from),
    dwell: from?.dwell ?? DEFAULT_DWELL_SECONDS,
    cooldown: from?.cooldown ?? DEFAULT_COOLDOWN_SECONDS,
    mode: from?.mode ?? 'auto',
    hours: from?.hours ?? null,
    message: from?.message ?? '',
    tags: from?.tags ?? [],
    destinationSwitches: {},
    isDrawing: false,
  };
}

type Rules = Pick<Draft, 'dwell' | 'cooldown' | 'mode' | 'hours' | 'timeZone'>;

/** All that decides whether a stay is a check-in, as the API takes it. */
export function rulesOf(draft: Draft): Rules & Partial<Pick<Place, 'lat' | 'lon' | 'radius' | 'polygon'>> {
  const { shape, dwell, cooldown, mode, hours, timeZone } = draft;
  return { ...(shape?.polygon ? { polygon: shape.polygon } : shape), dwell, cooldown, mode, hours, timeZone };
}

export function polygonOf(rings: number[][][]): Shape {
  const polygon = rings.map((ring): Ring => ring.map(([lon = 0, lat = 0]) => [wrapDegrees(lon), lat]));
  return { ...polygonCentre(polygon), polygon };
}

/** A ring's corners, without the repeat that may close it. */
export function cornersOf(ring: Ring = []): Ring {
  return String(ring[0]) === String(ring.at(-1)) ? ring.slice(0, -1) : ring;
}

export function circleOf({ lat, lon }: Position, metres: number): Shape {
  const { least, most } = PLACE_LIMITS.radius;
  return { lat, lon, radius: Math.min(most, Math.max(least, Math.round(metres))) };
}

/** A polygon as the circle around it, or a circle as a polygon: the one that it was, if it was one. */
export function converted(shape: Shape, lastSwitch: Draft['lastSwitch']): Shape {
  if (lastSwitch?.to === shape) return lastSwitch.from;
  if (shape.polygon) return circleOf(shape, reachMetres(shape));
  return lastSwitch?.from.polygon ? movedTo(lastSwitch.from, shape) : polygonOf(ringsOf(shape, FIRST_CORNERS));
}

export function movedTo(shape: Shape | undefined, { lat, lon }: Position): Shape {
  if (!shape?.polygon) return shapeOf({ lat, lon, radius: shape?.radius });
  return polygonOf(shape.polygon.map((ring) => ring.map(([x, y]) => [x + (lon - shape.lon), y + (lat - shape.lat)])));
}

/** A member's copy of a group's place cannot be moved, here or by a click. */
export function moveToFound({ draft, saved, change }: Editing, found: Seed): void {
  if (!saved?.group) change({ shape: movedTo(draft.shape, found), name: draft.name || (found.name ?? '') });
}

export function moveToClick({ draft: { shape }, saved, change }: Editing, position: Position): void {
  if (!saved?.group && !shape?.polygon) change({ shape: movedTo(shape, position) });
}
