import type { Position } from './fix.ts';

export const PLACE_MODES = ['auto', 'ask', 'log', 'private'] as const;
export type PlaceMode = (typeof PLACE_MODES)[number];

export const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;
export type Weekday = (typeof WEEKDAYS)[number];

export const DEFAULT_RADIUS_METRES = 75;
export const DEFAULT_DWELL_SECONDS = 300;
export const DEFAULT_COOLDOWN_SECONDS = 3600;

/** Wall-clock times, `HH:MM`. Where `to` is not after `from`, the window ends on the day after it starts. */
export interface HoursWindow {
  days: Weekday[];
  from: string;
  to: string;
}

/** `[lon, lat]` pairs, as in GeoJSON. */
export type Ring = [number, number][];

/** A circle of `radius` metres, or a polygon (its outline, then any holes) whose position is its centre. */
export type Shape = Position & ({ radius: number; polygon?: undefined } | { polygon: Ring[]; radius?: undefined });

export type Place = Shape & {
  id: string;
  name: string;
  /** Seconds to stay before the check-in. */
  dwell: number;
  /** Least seconds from one checked-in arrival to the next. */
  cooldown: number;
  mode: PlaceMode;
  /** An IANA zone name. */
  timeZone: string;
  /** When arrivals count. Absent means always. */
  hours?: HoursWindow[];
  /** A template for what destinations say here. */
  message?: string;
  tags?: string[];
  /** On a group's place: the application's own id for it, and whatever else it wants back in each event. */
  externalId?: string;
  metadata?: Record<string, unknown>;
  /** Only people with this tag are matched to it. */
  peopleTag?: string;
  /** On a group's place: when it was added, or last changed in a way that bears on who is there. */
  changedAt?: number;
  /** On a member's copy of a group's place, which is their agreement to share their visits there from `since` on. */
  shared?: { groupId: string; since: number };
};

/** A place as a file or another service describes it, before the defaults are applied. */
export interface PlaceDraft extends Position {
  name: string;
  radius?: number;
  polygon?: Ring[];
  dwell?: number;
  cooldown?: number;
  mode?: PlaceMode;
  timeZone?: string;
  hours?: HoursWindow[];
  message?: string;
  tags?: string[];
}

/** In metres and seconds. */
export const PLACE_LIMITS = {
  radius: { least: 1, most: 100_000 },
  dwell: { least: 0, most: 7 * 86_400 },
  cooldown: { least: 0, most: 366 * 86_400 },
};

/** For each place, venue or visit. */
export const TAG_LIMITS = { count: 20, characters: 50 };
