import { z } from 'zod';
import { timeOut } from '../http/schemas.ts';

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

export const signInMethods = z.object({ password: z.boolean(), oidc: z.boolean(), twoFactor: z.boolean() });
