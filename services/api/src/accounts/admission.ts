import { acceptInvitation, createUser, type User } from '@sojourn/accounts';
import type { Platform } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import { accountSettings } from './settings.ts';

/** The one way in for someone who signs up, with a password or through the provider. */
export async function admit(
  platform: Platform,
  { invitation, email, name }: { invitation?: string; email: string; name?: string },
): Promise<User> {
  if (invitation !== undefined) return acceptInvitation(platform, invitation, { email, name });
  if (accountSettings(platform).signUp === 'open') return createUser(platform, { email, name });
  throw new InputError('Signing up here needs an invitation. Ask the operator for one.', { field: 'invitation' });
}
