import type { User } from '@sojourn/accounts';
import { makeRules, pauseDuring } from '@sojourn/core/detection';
import { isoTime, SECOND } from '@sojourn/core/time';
import { guessVenues, type VisibleStay } from '@sojourn/journal';
import { timeZoneOf } from '@sojourn/places/build-place';
import type { Platform } from '@sojourn/platform';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { localityOf } from '@sojourn/venues/towns';
import { z } from 'zod';
import { timeOut } from '../http/schemas.ts';
import { guessJson, guessSchema } from '../venues/views.ts';

export const staySchema = z
  .object({
    id: z.string(),
    lat: z.number(),
    lon: z.number(),
    arrivedAt: timeOut,
    leftAt: timeOut.nullable().describe('Null while it is under way.'),
    duration: z.number().describe('Seconds, so far.'),
    paused: z.boolean().describe('It touches a pause, so a check-in there is sent nowhere.'),
    timeZone: z.string(),
    town: z.string().nullable(),
    country: z.string().nullable().describe('An ISO 3166 code, such as FI.'),
    venues: z.array(guessSchema).describe('Where it may have been, likeliest first.'),
  })
  .meta({ id: 'Stay' });

export type StayJson = z.infer<typeof staySchema>;

export async function withGuesses(
  platform: Platform,
  user: User,
  stays: VisibleStay[],
  { mayLookUp = false } = {},
): Promise<StayJson[]> {
  if (stays.length === 0) return [];
  const guesses = await guessVenues(platform, user, stays, { mayLookUp });
  const pauses = makeRules([], user.pauses);
  return mapInSlices(user.id, [...stays.entries()], ([index, { id, lat, lon, from, to, isUnderWay }]) => ({
    id,
    lat,
    lon,
    arrivedAt: isoTime(from),
    leftAt: isUnderWay ? null : isoTime(to),
    duration: Math.round((to - from) / SECOND),
    paused: pauseDuring(pauses, from, to) !== undefined,
    timeZone: timeZoneOf({ lat, lon }),
    ...localityOf({ lat, lon }),
    venues: guesses[index]?.map(guessJson) ?? [],
  }));
}
