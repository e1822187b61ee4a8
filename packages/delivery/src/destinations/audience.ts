import { currentPause, type User } from '@sojourn/accounts';
import type { Place } from '@sojourn/core/geo';
import { KINDS } from '@sojourn/destinations/kinds';
import type { Audience, CheckIn } from '@sojourn/destinations/port';
import type { VisitRecord } from '@sojourn/journal';
import type { Platform } from '@sojourn/platform';
import type { Destination } from '../tables.ts';
import { openSecrets } from './connection.ts';

export function audienceOf(platform: Pick<Platform, 'vault'>, user: User, destination: Destination): Audience {
  const { settings } = openSecrets(platform, user.id, destination);
  const kind = KINDS[destination.kind];
  const audience = {
    ...kind.audience(settings, user.email),
    ...(destination.settingsLost && { words: kind.usualAudience }),
  };
  if (audience.seenByOthers || !destination.markedSeenByOthers) return audience;
  return { seenByOthers: true, words: 'Other people: you marked it so.' };
}

/** Why a destination may not hear of a place, if it may not. */
export function whyWithheld(destination: Destination, seenByOthers: boolean, placeId: string): string | undefined {
  if (destination.excludedPlaces.includes(placeId)) return 'This place is excluded from this destination.';
  if (!seenByOthers || destination.optedInPlaces.includes(placeId)) return undefined;
  return 'Other people see this destination, and this place is not opted in.';
}

/** Why no destination may hear of a place any more, if none may. A deleted place leaves its check-ins standing. */
export function whyClosed(place: Place | undefined): string | undefined {
  if (place?.mode === 'private') return 'You made this place private.';
  return place?.mode === 'log' ? 'You set this place to be logged only.' : undefined;
}

/** What destinations may know of a visit. A departure during a pause is not part of that. */
export function checkInOf(user: User, visit: VisitRecord): CheckIn {
  const { id, number, place, arrivedAt, weak, late } = visit;
  const leftAt = visit.leftAt !== null && currentPause(user, visit.leftAt) ? null : visit.leftAt;
  const leftUncertain = leftAt !== null && visit.leftUncertain;
  return { id, number, place, arrivedAt, leftAt, leftUncertain, weak, late, trial: visit.origin === 'trial' };
}
