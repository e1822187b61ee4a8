import { getUser } from '@sojourn/accounts';
import { whereabouts } from '@sojourn/core/analysis';
import { trackOf } from '@sojourn/core/detection';
import { distanceMetres, type Fix } from '@sojourn/core/geo';
import { HOUR } from '@sojourn/core/time';
import type { PolledSource } from '@sojourn/devices';
import { loadRules } from '@sojourn/places';
import type { Store } from '@sojourn/store';
import { storedTrack } from '@sojourn/tracking';

/** More than a tracker that lies still usually drifts. */
const MOVED_METRES = 50;

/** A busy server's stored tracks lag by minutes, and searching its journal for each poll would cost too much. */
export async function hasMovedSinceStored(store: Store, userId: string, fix: Fix): Promise<boolean> {
  const track = await storedTrack(store, userId);
  const device = track && trackOf(track.state, fix.device);
  // All of a new tracker's fixes may be in the journal.
  if (!device) return true;
  return device.last !== undefined && distanceMetres(device.last, fix) > MOVED_METRES;
}

/** Moving, or near a place and not yet checked in there: this is when a late poll delays a check-in. */
export async function isUrgent(store: Store, userId: string, source: PolledSource, now: number): Promise<boolean> {
  const [track, user] = await Promise.all([storedTrack(store, userId), getUser(store, userId)]);
  if (!track || !user) return false;
  const { movedAt = 0 } = source;
  if (now - movedAt < HOUR && movedAt > (trackOf(track.state, source.id)?.received ?? 0)) return true;
  const { devices, moving, nearPlace, visit, dwell } = whereabouts(track.state, await loadRules(store, user));
  const isRecent = devices.some(({ followed, received }) => followed && now - received < HOUR);
  return isRecent && (moving || dwell !== null || (nearPlace && visit === null));
}
