import { PLACE_LIMITS, PLACE_MODES, TAG_LIMITS, WEEKDAYS } from '@sojourn/core/geo';
import { distinctTags } from '@sojourn/store';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { countCorners } from './corners.ts';

const MOST_CORNERS = 5000;

/** Makes Zod stop validating a list at its first invalid item. */
const abort = true;

export const latitude = z.number().min(-90, { abort }).max(90, { abort });
export const longitude = z.number().min(-180, { abort }).max(180, { abort });
export const clockTime = z
  .string()
  .regex(/^([01]\d|2[0-3]):[0-5]\d$/, { error: 'must be a time from 00:00 to 23:59', abort });

export const hoursSchema = z
  .array(
    z.strictObject({
      days: z.array(z.enum(WEEKDAYS)).min(1, { abort }).max(7, { abort }),
      from: clockTime,
      to: clockTime,
    }),
  )
  .describe('When arrivals count, in the place’s zone. A window whose `to` is not after `from` ends the next day.');

export const polygonSchema = z
  .array(z.array(z.tuple([longitude, latitude])))
  .describe('The outline, then any holes, as `[lon, lat]` pairs.');

/** Checking a zone is slow, and a long list names few. */
const checkedZones = new LRUCache<string, true>({
  max: 100,
  memoMethod: (timeZone) => Intl.DateTimeFormat('en', { timeZone }) && true,
});

function isTimeZone(name: string): boolean {
  try {
    return checkedZones.memo(name);
  } catch {
    return false;
  }
}

export const timeZoneName = z.string().max(100).refine(isTimeZone, 'must be a zone such as Europe/Paris');

export const tagName = z
  .string()
  .trim()
  .min(1, { error: 'must not be empty', abort })
  .max(TAG_LIMITS.characters, { abort })
  .regex(/^[^,;\p{Cc}]*$/u, { error: 'cannot hold a comma, a semicolon or a line break', abort });

export const tagList = z
  .array(tagName)
  .max(TAG_LIMITS.count, { abort })
  .overwrite(distinctTags)
  .describe('Tags that differ only in letter case or accents are one tag.');

function within({ least, most }: { least: number; most: number }): z.ZodNumber {
  return z.number().min(least).max(most);
}

/** Everything about a place but its name and where it is. */
export const placeRules = z
  .strictObject({
    radius: within(PLACE_LIMITS.radius),
    dwell: within(PLACE_LIMITS.dwell),
    cooldown: within(PLACE_LIMITS.cooldown),
    mode: z.enum(PLACE_MODES),
    timeZone: timeZoneName,
    hours: hoursSchema.min(1, 'must hold a window, or be null for always').max(100).nullable(),
    message: z.string().max(2000).nullable().describe('A template for what destinations say here.'),
    tags: tagList,
  })
  .partial();

export const placeFields = placeRules.extend({
  name: z.string().trim().min(1, 'must not be empty').max(200).optional(),
  lat: latitude.optional(),
  lon: longitude.optional(),
  polygon: polygonSchema
    .min(1)
    .refine((rings) => rings.every((ring) => ring.length >= 3), 'each ring needs three corners or more')
    .refine((rings) => countCorners([{ polygon: rings }]) <= MOST_CORNERS, `can have ${MOST_CORNERS} corners`)
    .optional(),
});

export const newPlaceFields = placeFields.required({ name: true });

export type PlaceFields = z.infer<typeof placeFields>;
