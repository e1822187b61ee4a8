import { currentPause } from '@sojourn/accounts';
import { refusePrivatePlace } from '@sojourn/checkins';
import type { Fix, Place, Position } from '@sojourn/core/geo';
import { between, metresOutside, offsetPosition, reachMetres } from '@sojourn/core/geo';
import { MINUTE, SECOND } from '@sojourn/core/time';
import { visitIdOf } from '@sojourn/journal';
import { requirePlace } from '@sojourn/places';
import { ConflictError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import { packFix, publishInputs } from '@sojourn/tracking';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id } from '../http/schemas.ts';

const WALKING_SPEED = 1.4;
const APPROACH_MINUTES = 5;
const MOST_FIXES_AT_REST = 200;
const MOST_CORNERS_TRIED = 100;

/** A polygon's centre can lie outside it, as in an L, so points between its corners are tried too. */
function pointInside(place: Place): Position {
  const corners = (place.polygon?.[0] ?? []).slice(0, MOST_CORNERS_TRIED).map(([lon, lat]) => ({ lat, lon }));
  const across = corners.map((corner, i) => between(corner, corners[(i + 2) % corners.length] ?? corner, 0.5));
  const candidates = [{ lat: place.lat, lon: place.lon }, ...across];
  return candidates.reduce((best, next) => (metresOutside(place, next) < metresOutside(place, best) ? next : best));
}

/** Walks up to the place and stays for its dwell, which ends now. */
function inventedWalk(place: Place, now: number): Fix[] {
  const spot = pointInside(place);
  const stayMs = Math.max(MINUTE, place.dwell * SECOND);
  const steps = Math.min(MOST_FIXES_AT_REST, Math.ceil(stayMs / MINUTE));
  const fix = (time: number, at: Position, speed: number): Fix => {
    return { ...at, time, received: time, speed, accuracy: 5, device: 'trial' };
  };
  const approach = Array.from({ length: APPROACH_MINUTES }, (_, minute) => {
    const minutesAway = APPROACH_MINUTES - minute;
    const from = offsetPosition(place, reachMetres(place) + minutesAway * 60 * WALKING_SPEED, 0);
    return fix(now - stayMs - minutesAway * MINUTE, from, WALKING_SPEED);
  });
  const stay = Array.from({ length: steps + 1 }, (_, step) =>
    fix(Math.round(now - stayMs * (1 - step / steps)), spot, 0),
  );
  return [...approach, ...stay];
}

export const trialRoutes: Routes = (api, platform) => {
  api.post('/trials', {
    schema: {
      summary: 'Simulate a visit: it takes no number, and goes nowhere that others can see',
      body: z.strictObject({ placeId: id }),
      response: {
        202: z.object({
          visitId: z.string().describe('Appears at `/checkins/{id}` once the processor has decided.'),
          walk: z.array(z.object({ lat: z.number(), lon: z.number() })),
        }),
      },
    },
    async handler({ user, body }) {
      const now = platform.clock.now();
      const place = await requirePlace(platform.store, user.id, body.placeId);
      refusePrivatePlace(place);
      if (currentPause(user, now)) throw new ConflictError('Check-ins are paused. Resume them to simulate a visit.');
      const walk = inventedWalk(place, now);
      const trial = { kind: 'trial' as const, id: newId(), placeId: place.id, fixes: walk.map(packFix) };
      await publishInputs(platform, [[user.id, trial]]);
      return { visitId: visitIdOf(user.id, trial.id), walk };
    },
  });
};
