import { z } from 'zod';

const MOST_CHARACTERS = 200;

const text = z
  .string()
  .min(1, 'must not be empty')
  .max(MOST_CHARACTERS)
  .refine((id) => !/[\p{Cc}\p{Cs}]/u.test(id), 'must hold no control characters')
  // A client would take these for steps in the path, and so act on the group in place of the person.
  .refine((id) => id !== '.' && id !== '..', 'cannot be "." or ".."');

/** An application's own id, taken exactly as it is. A number that JSON may have rounded is refused. */
const externalId = z.preprocess(
  (id) => (typeof id === 'number' && Math.abs(id) <= Number.MAX_SAFE_INTEGER ? String(id) : id),
  text,
);
const FORM = `any text of up to ${MOST_CHARACTERS} characters. Letter case counts.`;

export const externalPersonId = externalId.describe(`Your own id for the person: ${FORM}`);
export const externalPlaceId = externalId.describe(`Your own id for the place: ${FORM}`);
