import { type Account, acceptInvitation, createUser } from '@sojourn/accounts';
import type { GroupInvitation } from '@sojourn/groups';
import { joinGroup, mayCreateAccount, requireGroupInvitation } from '@sojourn/households';
import { inTransaction, type Platform } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import { accountSettings } from './settings.ts';

function notInvited(): InputError {
  return new InputError('Signing up here needs an invitation. Ask the operator for one.', { field: 'invitation' });
}

/** An operator's invitation is an id and a secret, with a dot between them. */
export function isGroupCode(invitation: string): boolean {
  return !invitation.includes('.');
}

export async function admitsNewUser(platform: Platform, invitation: GroupInvitation): Promise<boolean> {
  return accountSettings(platform).signUp === 'open' || mayCreateAccount(platform.store, invitation);
}

/** Refuses a group's code with which nobody could sign up. */
export async function requireAdmittingCode(platform: Platform, code: string): Promise<void> {
  const { invitation } = await requireGroupInvitation(platform, code, 'invitation');
  if (await admitsNewUser(platform, invitation)) return;
  const message = 'This invitation is to a group, and cannot create an account. Ask the operator for one first.';
  throw new InputError(message, { field: 'invitation' });
}

/** The one way in for someone who signs up, with a password or through the provider. */
export async function admit(
  platform: Platform,
  { invitation, email, name }: { invitation?: string; email: string; name?: string },
): Promise<Account> {
  if (invitation === undefined) {
    if (accountSettings(platform).signUp !== 'open') throw notInvited();
    return createUser(platform, { email, name });
  }
  if (!isGroupCode(invitation)) return acceptInvitation(platform, invitation, { email, name });
  return inTransaction(platform, async (transaction) => {
    await requireAdmittingCode(transaction, invitation);
    const user = await createUser(transaction, { email, name });
    await joinGroup(transaction, user.id, invitation);
    return user;
  });
}
