import { z } from 'zod';

/** A time in a request, which handlers get as epoch milliseconds. */
export const timeIn = z.iso
  .datetime({ offset: true, error: 'must be a time with its zone, such as 2026-03-04T09:00:00Z' })
  .transform((text) => Date.parse(text));

/** A time in a reply: pass it through `isoTime`. */
export const timeOut = z.string().meta({ format: 'date-time' });

/** Only what Sojourn's own ids hold, so that nothing else reaches the store as a key. */
export const id = z.string().regex(/^[\w.-]{1,200}$/, { error: 'is not an id', abort: true });

export const idParams = z.object({ id });

export const label = z.string().trim().min(1, 'must not be empty').max(200);

export const noContent = { 204: z.undefined().describe('Done.') };

/** The part of a route's schema that says that its reply is a file of one of these types. */
export function download(...produces: string[]): { produces: string[]; response: { 200: z.ZodUnknown } } {
  return { produces, response: { 200: z.unknown().describe('The file.') } };
}

export function listOf<Item extends z.ZodType>(item: Item): z.ZodObject<{ items: z.ZodArray<Item> }> {
  return z.object({ items: z.array(item) });
}
