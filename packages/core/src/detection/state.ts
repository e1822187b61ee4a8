import type { Fix, Hint, Position } from '../geo/fix.ts';
import type { Shape } from '../geo/place.ts';
import type { TimeRange } from '../time/time.ts';
import type { KeptFix, Silence } from './decision.ts';

/** A position from a fix that passed the accuracy and jump checks. */
export interface Sighting extends Position {
  time: number;
  accuracy: number;
}

/** What tracking knows of one device. */
export interface DeviceTrack {
  id: string;
  /** When its newest fix was taken and received, whether or not that fix was trusted. */
  time: number;
  received: number;
  hint?: Hint;
  /** Its usual seconds between fixes. */
  pace?: number;
  /** Seconds by which its uploads lag behind its fixes, if it uploads in batches. */
  holdBack?: number;
  /** Its last upload lagged by over ten minutes. */
  heldLong?: true;
  /** Its last trusted position. */
  last?: Sighting;
  /** Seen on the move while followed, so it is not simply lying somewhere. */
  carried?: true;
  /** It is in or near a private place. */
  hidden?: true;
  /** A fix that jumped implausibly far. The next fix confirms or refutes it. */
  suspect?: Fix;
  /** For a device that is not followed: where it lies (null if private), and when it was last seen there. */
  parked?: { at: Position | null; time: number };
}

/** How the person was moving at the last fix, which sets what a silence after it means. */
export type Gait = 'resting' | 'walking' | 'slowing' | 'travelling';

/** The best estimate of where the person is: the latest fixes that agree, averaged. */
export interface Spot extends Position {
  from: number;
  /** The uncertainty of the average, in metres. */
  error: number;
  /** Metres a second, as the latest positions imply. */
  speed: number;
  gait: Gait;
  /** It rests on one fix, which may have been taken in passing. */
  weak?: true;
  /** Since when the speeds that the device reports have been far below, or far above, what its positions imply. */
  misreported?: { as: 'slow' | 'fast'; since: number };
}

export interface OpenVisit {
  placeId: string;
  /** The visit's id is derived from this, so the id is stable when a late fix changes `arrivedAt`. */
  openedAt: number;
  arrivedAt: number;
  /** The last moment known to be inside. */
  seenAt: number;
  /** Until the dwell is met: the milliseconds counted, and whether the clock is running. */
  dwell?: { counted: number; running: boolean };
  /** Once the dwell is met: whether an arrival was announced, and whether the visit starts a cooldown. */
  announced?: boolean;
  cools?: boolean;
  /** The place that the user corrected its check-in to. The visit lasts while they are at either. */
  movedTo?: string;
  /** A circle around the group's place that it is at. The visit lasts while they are there, even if the place goes. */
  ground?: Shape;
  /** Set while the latest fixes are elsewhere. It ends at `endsAt` unless one is back before then. */
  away?: { since: number; leftAt: number; endsAt: number | null };
}

/** Time spent in one spot, whether at a place or not. */
export interface Stop extends TimeRange, Position {
  /** The longest unfinished dwell during the stop, in milliseconds. It explains a "too short" near miss. */
  progress?: { placeId: string; counted: number };
  /** Set only for a stop seen through coarse fixes alone: the best accuracy among them, in metres. */
  accuracy?: number;
  /** The only evidence is one fix, followed by silence. */
  weak?: true;
}

/** What follows from the fixes alone, before the user's cooldowns, hours and pauses. */
export interface Tracking {
  devices: DeviceTrack[];
  /** The device taken to be with the person, and when it last moved. */
  followed?: string;
  movedAt?: number;
  /** The device followed before, and until when. */
  handover?: { device: string; time: number };
  spot?: Spot;
  visits: OpenVisit[];
  stop?: Stop;
  coarseStop?: Stop;
  /** The time at the spot counts towards a stop only from here on, as after a silence of days. */
  resumedAt?: number;
}

/**
 * A finished visit. It is a tuple to keep the state small, as that holds a day of them. `goneBy` is the first sign of
 * being elsewhere, and `cools` says whether it starts a cooldown. `manualId` names a manual check-in that should end
 * when this visit does.
 */
export type PastVisit = [
  placeId: string,
  arrivedAt: number,
  seenAt: number,
  goneBy: number,
  cools: boolean,
  manualId?: string,
];

/** A checkpoint in a rerun whose history is too long to read at once. */
export interface RerunProgress {
  until: number;
  /** The earliest time at which the rerun may stop. */
  endsAt: number;
  tracking: Tracking;
  /** The dwells met by visits that are still open. They are decided later, as each may turn out to be a known visit. */
  dwelt: DwellMet[];
}

/** Out-of-order fixes that await a rerun of tracking. `from` and `to` cover the earliest group of them. */
export interface LateFixes extends TimeRange {
  /** The further groups, each over a day after the one before. */
  later?: TimeRange[];
  /** When the first was received, and when to rerun. */
  since: number;
  wakeAt: number;
  progress?: RerunProgress;
}

/** Plain JSON of bounded size. Only this package looks inside. */
export interface TrackState extends Tracking {
  past: PastVisit[];
  /** The last fix of the latest stay to be announced, at the time. A stay that began by then is that one. */
  announcedAt?: number;
  late?: LateFixes;
  /** Fixes dated after they were received. */
  future?: KeptFix[];
  /** The ranges that the user has erased. They are not merged, so that each can be lifted alone. */
  erased?: TimeRange[];
}

export interface DwellMet {
  kind: 'dwelt';
  visit: OpenVisit;
  device: string;
  dwellEndedAt: number;
  /** When a fix, or a long enough silence, confirmed it, by the device's clock. */
  knownAt: number;
  bySilence: boolean;
  weak: boolean;
}

export interface VisitEnded {
  kind: 'left';
  visit: OpenVisit;
  leftAt: number;
  goneBy: number;
  knownAt: number;
  uncertain: boolean;
}

export type TrackEvent =
  DwellMet | VisitEnded | { kind: 'silent'; visit: OpenVisit; silences: Silence[] } | { kind: 'stopped'; stop: Stop };

// Naming every field gives each copy the same layout, which is several times faster than a spread.
function copyTrack({
  id,
  time,
  received,
  hint,
  pace,
  holdBack,
  heldLong,
  last,
  carried,
  hidden,
  suspect,
  parked,
}: DeviceTrack): DeviceTrack {
  return { id, time, received, hint, pace, holdBack, heldLong, last, carried, hidden, suspect, parked };
}

function copyVisit({
  placeId,
  openedAt,
  arrivedAt,
  seenAt,
  dwell,
  announced,
  cools,
  movedTo,
  ground,
  away,
}: OpenVisit): OpenVisit {
  return { placeId, openedAt, arrivedAt, seenAt, dwell, announced, cools, movedTo, ground, away };
}

/** A copy whose own fields, devices and open visits may be assigned to. Anything deeper is replaced, never changed. */
export function draftOf(state: TrackState): TrackState {
  return {
    devices: state.devices.map(copyTrack),
    followed: state.followed,
    movedAt: state.movedAt,
    handover: state.handover,
    spot: state.spot,
    visits: state.visits.map(copyVisit),
    stop: state.stop,
    coarseStop: state.coarseStop,
    resumedAt: state.resumedAt,
    past: state.past,
    announcedAt: state.announcedAt,
    late: state.late,
    future: state.future,
    erased: state.erased,
  };
}

export function trackOf({ devices }: Tracking, device: string | undefined): DeviceTrack | undefined {
  for (const track of devices) if (track.id === device) return track;
  return undefined;
}

/** The time of the newest fix from any device. */
export function newestTime({ devices }: Tracking): number {
  return devices.reduce((newest, { time }) => Math.max(newest, time), 0);
}

export function isVisitTo(visit: OpenVisit, placeId: string): boolean {
  return visit.placeId === placeId || visit.movedTo === placeId;
}
