import { applyEdit, type Edit } from '@sojourn/core/detection/edits';
import type { Rules } from '@sojourn/core/detection/rules';
import { breakLogChain } from './log/records.ts';
import type { Track } from './tables.ts';

/** More than this between two fixes are a clean-up, which a checkpoint records in less room. */
const MOST_UNLOGGED_EDITS = 50;

/** Applies a user's edit to the track in place, and keeps it for their next record in the replay log. */
export function editState(track: Track, rules: Rules, edit: Edit): void {
  track.state = applyEdit(track.state, rules, edit);
  if (!track.logMark) return;
  track.logMark.edits = [...(track.logMark.edits ?? []), edit];
  if (track.logMark.edits.length > MOST_UNLOGGED_EDITS) breakLogChain(track);
}
