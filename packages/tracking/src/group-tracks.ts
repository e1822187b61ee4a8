import type { TrackState } from '@sojourn/core/detection';
import type { Track } from './tables.ts';

/** Applies a change, such as an erasure, to the user's own state and to each group's. */
export function changeStates(track: Track, change: (state: TrackState) => TrackState): void {
  for (const holder of [track, ...Object.values(track.groups ?? {})]) holder.state = change(holder.state);
}

/** Whether, as far as the group's decision knows, the member is in the place and has yet to stay long enough. */
export function isDwellCounting(track: Track, groupId: string, placeId: string): boolean {
  const visits = track.groups?.[groupId]?.state.visits ?? [];
  return visits.some((visit) => visit.placeId === placeId && visit.dwell?.running);
}

/** Whether the member has met the place's dwell and not left since, even if its cooldown or hours held the arrival back. */
export function isAtSharedPlace(track: Track, groupId: string, placeId: string): boolean {
  const visits = track.groups?.[groupId]?.state.visits ?? [];
  return visits.some((visit) => visit.placeId === placeId && !visit.dwell);
}
