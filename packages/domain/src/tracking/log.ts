import type { TrackState } from '@sojourn/core/decide';
import type { PackedFix } from '../history/packed-fix.ts';

/**
 * What the retained log holds of one user in one batch: each step that the decision was fed, in order, where a number
 * is a wake-up at that time. Once a day it also holds the state before the steps, for a replay to start from.
 */
export type LogRecord = [userId: string, steps: (PackedFix | number)[], checkpoint?: TrackState];
