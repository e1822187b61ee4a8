import { PLACE_MODES } from '@sojourn/core/geo';
import { hoursSchema, polygonSchema } from '@sojourn/places';
import { z } from 'zod';

export const placeSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    lat: z.number(),
    lon: z.number(),
    radius: z.number().optional().describe('Absent for a polygon.'),
    polygon: polygonSchema.optional(),
    dwell: z.number(),
    cooldown: z.number(),
    mode: z.enum(PLACE_MODES),
    timeZone: z.string(),
    hours: hoursSchema.optional(),
    message: z.string().optional(),
    tags: z.array(z.string()).optional(),
    group: z
      .object({ id: z.string(), name: z.string() })
      .optional()
      .describe('Set on a group’s place that you share. Only its mode, message and tags are yours to change.'),
  })
  .meta({ id: 'Place' });
