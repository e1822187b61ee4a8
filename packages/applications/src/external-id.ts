import { z } from 'zod';

const MOST_CHARACTERS = 200;

/** Makes Zod stop validating a list at its first invalid item. */
const abort = true;

const text = z
  .string()
  .min(1, { error: 'must not be empty', abort })
  .max(MOST_CHARACTERS, { abort })
  .refine((id) => !/[\p{Cc}\p{Cs}]/u.test(id), { error: 'must hold no control characters', abort })
  // A client would take these for steps in the path, and so act on the group in place of the person.
  .refine((id) => id !== '.' && id !== '..', { error: 'cannot be "." or ".."', abort });

/** An application's own id, taken exactly as it is. A number that JSON may have rounded is refused. */
const externalId = z.preprocess(
  (id) => (typeof id === 'number' && Math.abs(id) <= Number.MAX_SAFE_INTEGER ? String(id) : id),
  text,
);
const FORM = `any text of up to ${MOST_CHARACTERS} characters. Letter case counts.`;

export const externalPersonId = externalId.describe(`Your own id for the person: ${FORM}`);
export const externalPlaceId = externalId.describe(`Your own id for the place: ${FORM}`);
