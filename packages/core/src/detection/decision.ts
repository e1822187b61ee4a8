import type { Fix, Position } from '../geo/fix.ts';
import type { HoursWindow, Ring } from '../geo/place.ts';
import type { TimeRange } from '../time/time.ts';

/** What history keeps of a fix in or near a private place: its time, and no position. */
export interface PrivateMarker {
  private: true;
  device: string;
  time: number;
  received: number;
  lat?: undefined;
  lon?: undefined;
}

/** What history holds. A device and a time identify one. */
export type KeptFix = (Fix & { private?: undefined }) | PrivateMarker;

export type SetAsideReason =
  /** 0,0 or off the globe. */
  | 'no-position'
  /** Dated after it was received. It is looked at again if the server's clock proves to be the wrong one. */
  | 'future'
  /** Dated years before it was sent. */
  | 'wrong-clock'
  /** Out of order by more than a day, and older than the history that the user keeps. */
  | 'too-late';

export interface Visit {
  /** Short, URL-safe and fixed when the visit opens. Unique for one user. */
  id: string;
  placeId: string;
  arrivedAt: number;
  /** The time that its id was made of, where late fixes have since shown an earlier arrival. */
  openedAt?: number;
  /** When the dwell was met, by the fixes' clock. */
  dwellEndedAt: number;
  /** When that became known, by the server's clock. */
  decidedAt: number;
  device: string;
  /** The only evidence is one fix, followed by silence. */
  weak: boolean;
  /** Found well after the fact, so not for destinations that say "I am here". */
  late: boolean;
  action: 'check-in' | 'ask' | 'log';
  unannounced?: UnannouncedReason;
}

/** Why a visit that met its dwell brought no check-in. */
export const UNANNOUNCED_REASONS = ['cooldown', 'hours'] as const;
export type UnannouncedReason = (typeof UNANNOUNCED_REASONS)[number];

/** A time with no fixes. The person is taken to have stayed through it, unless it is a gap. */
export interface Silence extends TimeRange {
  gap?: true;
  /** The user says that they were there through this gap. */
  filled?: true;
}

/** A silence that is still going on: since the last fix, and off the record since `gapFrom`. */
export interface OpenSilence {
  from: number;
  gapFrom?: number;
}

export interface Departure {
  visitId: string;
  placeId: string;
  leftAt: number;
  /** The phone was silent around the departure, so `leftAt` is an estimate. */
  uncertain: boolean;
  late: boolean;
}

export type NearMissReason = 'outside' | 'too-short' | 'too-coarse' | 'cooldown' | 'hours' | 'paused';

/** The fields of a place to overwrite. */
export interface PlaceChange {
  radius?: number;
  polygon?: Ring[];
  dwell?: number;
  cooldown?: number;
  hours?: HoursWindow[];
}

export interface NearMiss extends TimeRange, Position {
  id: string;
  placeId: string;
  reason: NearMissReason;
  figures: {
    stayedSeconds: number;
    outsideMetres?: number;
    accuracyMetres?: number;
    dwellSeconds?: number;
    sinceLastArrivalSeconds?: number;
    cooldownSeconds?: number;
  };
  sentence: string;
  /** The smallest change that would have caught the stay. Null where no change to the place would. */
  change: PlaceChange | null;
}

/** Five minutes or more at one spot, which is no part of a visit. */
export interface Stay extends TimeRange, Position {}

export type Decision =
  | { kind: 'keep'; fix: KeptFix }
  /** The fix comes without its position, which may be a private one. */
  | { kind: 'set-aside'; fix: Pick<Fix, 'device' | 'time' | 'received'>; reason: SetAsideReason }
  | { kind: 'arrival'; visit: Visit }
  | ({ kind: 'departure' } & Departure)
  /** Kinds of their own, so that whatever deals in check-ins passes them by. The action is always `log`. */
  | { kind: 'unannounced-arrival'; visit: Visit }
  /** It ends any visit that had no `arrival`, so there may be none on record. */
  | ({ kind: 'unannounced-departure' } & Departure)
  /** It can come before or after the visit's departure. Add them to those known with `addSilences`. */
  | { kind: 'silence'; visitId: string; silences: Silence[] }
  | { kind: 'near-miss'; nearMiss: NearMiss }
  /** Once for a stay under way, where the rules announce stays. `to` is when it was last known to go on. */
  | { kind: 'staying'; stay: Stay; late: boolean }
  /** A stay has ended. A rerun can give one again, or part of one, so add it to those known with `mergeStay`. */
  | { kind: 'stay'; stay: Stay }
  /** Late fixes show that the person moved about in this time. The stays that follow replace those known in it. */
  | ({ kind: 'clear-stays' } & TimeRange);
