import { z } from 'zod';
import { id, label } from '../http/schemas.ts';

export const venueChoice = z
  .union([z.strictObject({ id }), z.strictObject({ name: label, category: label.optional() })], {
    error: 'must hold the id of a venue, or else a name',
  })
  .describe('One of the venues on offer by its `id`, or a new one by its `name`.');

const MOST_NOTE_CHARACTERS = 1000;

export const noteText = z.string().trim().max(MOST_NOTE_CHARACTERS);

/** An empty note is none. */
export const note = noteText.transform((text) => text || undefined).optional();
