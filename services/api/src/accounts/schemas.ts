import { z } from 'zod';
import { timeOut } from '../http/schemas.ts';

export const givenEmail = z.string().trim().toLowerCase().min(1, 'must not be empty').max(254);
export const linkToken = z.string().max(200).describe('What follows the # in the link.');

/** Apps show a code as two groups. */
export const givenCode = z
  .string()
  .max(40)
  .transform((code) => code.replace(/\s/g, ''));

export const role = z.enum(['user', 'admin']);

export const userOutline = z.object({
  id: z.string(),
  email: z.string(),
  name: z.string(),
  role,
  createdAt: timeOut,
  suspended: z.boolean(),
  caps: z.object({ places: z.number(), devices: z.number(), destinations: z.number(), historyDays: z.number() }),
});

export const signInSummarySchema = z.object({ password: z.boolean(), oidc: z.boolean(), twoFactor: z.boolean() });
