import type { TrackState } from '@sojourn/core/detection';
import type { Track } from './tables.ts';

/** Applies a change, such as an erasure, to the user's own state and to each group's. */
export function changeStates(track: Track, change: (state: TrackState) => TrackState): void {
  for (const holder of [track, ...Object.values(track.groups ?? {})]) holder.state = change(holder.state);
}
