import { acceptInvitation } from '@sojourn/accounts/sign-in/invitations';
import type { User } from '@sojourn/accounts/users/tables';
import { createUser } from '@sojourn/accounts/users/users';
import type { Platform } from '@sojourn/platform/platform';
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
