import { MINUTE } from '@sojourn/core/time';
import { MOST_NOTE_CHARACTERS } from '@sojourn/journal';
import type { Clock } from '@sojourn/runtime/clock';
import { z } from 'zod';
import { id, label, timeIn } from '../http/schemas.ts';

export const venueChoice = z
  .union([z.strictObject({ id }), z.strictObject({ name: label, category: label.optional() })], {
    error: 'must hold the id of a venue, or else a name',
  })
  .describe('One of the venues on offer by its `id`, or a new one by its `name`.');

export const noteText = z.string().trim().max(MOST_NOTE_CHARACTERS);

/** An empty note is none. */
export const note = noteText.transform((text) => text || undefined).optional();

/** Allows for a browser whose clock is a little ahead. */
export function pastTimeBy(clock: Clock): typeof timeIn {
  return timeIn.refine((time) => time > 0 && time <= clock.now() + 5 * MINUTE, 'must be in the past');
}
