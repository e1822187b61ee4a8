import { DAY } from '@sojourn/core/time';
import { inTransaction, type Platform, type StoreAndClock } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import { hashSecret, newId, newSecret, secretMatches } from '@sojourn/runtime/tokens';
import type { Vault } from '@sojourn/runtime/vault';
import { type Row, type Store, SYSTEM } from '@sojourn/store';
import type { Account } from '../users/tables.ts';
import { createUser, findUserByEmail, hasAdministrator, normaliseEmail } from '../users/users.ts';
import { type Invitation, invitations } from './tables.ts';

/** The id of the invitation that makes the first administrator. */
export const SET_UP = 'setup';
export const INVITATION_DAYS = { usual: 7, most: 90 };

type Context = Pick<Platform, 'store' | 'clock' | 'vault'>;

function newInvitation(
  { vault, clock }: Context,
  id: string,
  terms: Pick<Invitation, 'role' | 'email' | 'expiresAt' | 'createdBy'>,
): Invitation {
  return { id, sealedSecret: vault.seal(newSecret(), `invitation ${id}`), createdAt: clock.now(), ...terms };
}

function secretOf(vault: Vault, { id, sealedSecret }: Invitation): string {
  return vault.open(sealedSecret, `invitation ${id}`);
}

/** The secret is in the fragment, which browsers send to no server and proxies cannot log. */
export function invitationLink(platform: Pick<Platform, 'config' | 'vault'>, invitation: Invitation): string {
  const page = invitation.id === SET_UP ? 'setup' : 'join';
  return `${platform.config.publicUrl}/${page}#${invitation.id}.${secretOf(platform.vault, invitation)}`;
}

/** Every process gives the same link, until there is an administrator. */
export async function setUpLink(platform: Context & Pick<Platform, 'config'>): Promise<string | undefined> {
  const { store } = platform;
  if (await hasAdministrator(store)) {
    await store.update(invitations, SYSTEM, SET_UP, () => null);
    return undefined;
  }
  const fresh = newInvitation(platform, SET_UP, { role: 'admin', email: null, expiresAt: null });
  const stored = await store.update(invitations, SYSTEM, SET_UP, (found) => (found ? undefined : fresh));
  return stored && invitationLink(platform, stored);
}

export async function invite(
  platform: Context,
  { email: given, days, ...terms }: { email?: string; days: number } & Pick<Invitation, 'role' | 'createdBy'>,
): Promise<Invitation> {
  const email = given === undefined ? null : normaliseEmail(given);
  if (email && (await findUserByEmail(platform.store, email))) {
    throw new InputError(`There is already a user with the address ${email}.`, { field: 'email' });
  }
  const invitation = newInvitation(platform, newId(), {
    ...terms,
    email,
    expiresAt: platform.clock.now() + days * DAY,
  });
  await platform.store.insert(invitations, SYSTEM, invitation.id, invitation);
  return invitation;
}

function isOpen({ expiresAt }: Invitation, now: number): boolean {
  return expiresAt === null || expiresAt > now;
}

export async function openInvitations({ store, clock }: StoreAndClock): Promise<Invitation[]> {
  const open = (await store.all(invitations, SYSTEM)).filter(
    (found) => found.id !== SET_UP && isOpen(found, clock.now()),
  );
  return open.sort((a, b) => b.createdAt - a.createdAt);
}

function spentLinkError(): InputError {
  return new InputError('This link has been used, or has expired. Ask for a new one.', { field: 'invitation' });
}

export async function requireInvitation(platform: Context, token: string): Promise<Row<Invitation>> {
  const [, id, secret] = /^(\w+)\.([\w-]+)$/.exec(token) ?? [];
  const row = id === undefined ? undefined : await platform.store.row(invitations, SYSTEM, id);
  if (!row || !secret || !isOpen(row.value, platform.clock.now())) throw spentLinkError();
  if (!secretMatches(secret, hashSecret(secretOf(platform.vault, row.value)))) throw spentLinkError();
  if (id === SET_UP && (await hasAdministrator(platform.store))) throw spentLinkError();
  return row;
}

/** Spends the invitation and creates its user, or does neither. */
export function acceptInvitation(
  platform: Context,
  token: string,
  details: Pick<Account, 'email'> & Partial<Pick<Account, 'name'>>,
): Promise<Account> {
  return inTransaction(platform, async (transaction) => {
    const { id, email, role } = (await requireInvitation(transaction, token)).value;
    if (email && email !== normaliseEmail(details.email)) {
      throw new InputError(`This invitation is for ${email}.`, { field: 'email' });
    }
    await transaction.store.remove(invitations, SYSTEM, id);
    return createUser(transaction, { ...details, role });
  });
}

export async function revokeInvitation(store: Store, id: string): Promise<void> {
  await store.require(invitations, SYSTEM, id, 'invitation');
  await store.remove(invitations, SYSTEM, id);
}

export function revokeInvitationsBy(store: Store, userId: string): Promise<void> {
  return store.removeWhere(invitations, SYSTEM, { createdBy: userId });
}
