import { z } from 'zod';

export function cap(most: number, least = 0): z.ZodOptional<z.ZodNullable<z.ZodInt>> {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.int({ error }).min(least, { error }).max(most, { error }).nullable().optional();
}

/** A cap that is changed to null is dropped, so that the default holds. */
export function withCapChanges(
  caps: Record<string, number> | undefined,
  changes: Record<string, number | null | undefined>,
): Record<string, number> {
  const changed = { ...caps };
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) delete changed[name];
    else if (value !== undefined) changed[name] = value;
  }
  return changed;
}
