import { VENUE_SOURCES } from '@sojourn/core/geo';
import type { VenueGuess } from '@sojourn/journal';
import type { OwnVenue } from '@sojourn/venues';
import { localityOf } from '@sojourn/venues/towns';
import { z } from 'zod';

const venueFields = {
  id: z.string(),
  name: z.string(),
  category: z.string().nullable(),
  lat: z.number(),
  lon: z.number(),
  credit: z.string().nullable().describe('Must be shown wherever the venue is.'),
};

export const guessSchema = z
  .object({
    ...venueFields,
    source: z.enum(VENUE_SOURCES),
    distance: z.number().describe('Metres to its outline, or else to its position.'),
    probability: z.number().describe('What a list leaves of 1 is the chance that it was none of them.'),
  })
  .meta({ id: 'VenueGuess' });

export function guessJson(guess: VenueGuess): z.infer<typeof guessSchema> {
  const { id, name, category = null, lat, lon, source, credit = null } = guess;
  // Rounded down, so that no guess looks surer than it is.
  const probability = Math.floor(guess.probability * 1000) / 1000;
  return { id, name, category, lat, lon, source, credit, distance: Math.round(guess.distance), probability };
}

export const ownVenueSchema = z
  .object({
    ...venueFields,
    timeZone: z.string(),
    tags: z.array(z.string()),
    town: z.string().nullable(),
    country: z.string().nullable().describe('An ISO 3166 code, such as FI.'),
  })
  .meta({ id: 'OwnVenue' });

export function ownVenueJson(venue: OwnVenue): z.infer<typeof ownVenueSchema> {
  const { id, name, category = null, lat, lon, credit = null, timeZone, tags = [] } = venue;
  return { id, name, category, lat, lon, credit, timeZone, tags, ...localityOf(venue) };
}
