import type { Stay } from '../detection/decision.ts';
import { placeTimeId } from '../detection/ids.ts';
import { shouldMask } from '../detection/privacy.ts';
import { placesNear, type Rules } from '../detection/rules.ts';
import { dwellTimes, uploadDelayMs } from '../detection/silence.ts';
import { newestTime, type TrackState } from '../detection/state.ts';
import { openStays } from '../detection/stays.ts';
import { visitedPlace } from '../detection/visits.ts';
import type { Position } from '../geo/fix.ts';

export interface Whereabouts {
  /** The innermost visit that has met its dwell. `id` is null if a cooldown, hours or a manual check-in stopped it. */
  visit: { id: string | null; placeId: string; arrivedAt: number } | null;
  /** The dwell counting down. `decidesAt` is when silence would finish it: null if only another fix can. */
  dwell: { placeId: string; arrivedAt: number; endsAt: number; decidesAt: number | null } | null;
  /** The stay under way, at no place. */
  stay: Stay | null;
  devices: {
    device: string;
    /** When its newest fix was taken and received. */
    time: number;
    received: number;
    /** Its last trusted position. Null in or near a private place. */
    position: (Position & { time: number; accuracy: number }) | null;
    /** Taken to be with the person. */
    followed: boolean;
  }[];
  /** As of the followed device's last fix. */
  moving: boolean;
  nearPlace: boolean;
}

/**
 * Where the person is thought to be. It reveals nothing of a private place, even one that has just been made private.
 */
export function whereabouts(state: TrackState, rules: Rules, now = newestTime(state)): Whereabouts {
  const devices = state.devices.map(({ id, time, received, last }) => {
    const position = last && !shouldMask(rules, last, last.accuracy, false) ? last : null;
    return { device: id, time, received, position, followed: id === state.followed };
  });
  const here = devices.find(({ followed }) => followed)?.position;
  const visits = state.visits.filter((visit) => visitedPlace(rules, visit));
  const [met] = visits.filter(({ dwell, away }) => !dwell && !away?.endsAt).sort((a, b) => b.arrivedAt - a.arrivedAt);
  const counting = here && visits.find(({ dwell }) => dwell?.running);
  const times = counting && dwellTimes(state, rules, counting);
  return {
    visit: met
      ? {
          id: met.announced ? placeTimeId(met.placeId, met.openedAt) : null,
          placeId: visitedPlace(rules, met)?.id ?? met.placeId,
          arrivedAt: met.arrivedAt,
        }
      : null,
    dwell: times
      ? {
          placeId: counting.placeId,
          arrivedAt: counting.arrivedAt,
          endsAt: times.endsAt,
          decidesAt: times.dueAt === null ? null : times.dueAt + uploadDelayMs(state),
        }
      : null,
    stay: openStays(state, rules, now).underWay,
    devices,
    moving: Boolean(here && state.spot && state.spot.gait !== 'resting'),
    nearPlace: Boolean(here && placesNear(rules, here).some(({ mode }) => mode !== 'private')),
  };
}
