import type { Account, Caps } from '@sojourn/accounts';
import {
  capsOf,
  changeAccount,
  createResetLink,
  historyLimits,
  markUserChanged,
  signInSummary,
  twoFactors,
} from '@sojourn/accounts';
import { FOR_GOOD_DAYS } from '@sojourn/core/time';
import { waitForCollectors } from '@sojourn/devices';
import { groupsOf } from '@sojourn/groups';
import { visits } from '@sojourn/journal';
import { places } from '@sojourn/places';
import { inTransaction, type Platform } from '@sojourn/platform';
import { changeHistoryDays, finishCleanups } from '@sojourn/privacy';
import { noteChangedRules } from '@sojourn/tracking';
import { z } from 'zod';
import { cap, withCapChanges } from './cap-changes.ts';

/** Null goes back to the default. */
export const capChanges = z.strictObject({
  places: cap(100_000),
  devices: cap(1000),
  destinations: cap(1000),
  historyDays: cap(FOR_GOOD_DAYS),
});

/** What an operator sees of a user: never a position or a place's name. */
export interface UserOutline extends Pick<Account, 'id' | 'email' | 'name' | 'role'> {
  createdAt: string;
  suspended: boolean;
  caps: Caps;
}

export interface UserDetails extends UserOutline {
  historyDays: number;
  signIn: Awaited<ReturnType<typeof signInSummary>>;
  stored: { places: number; visits: number };
}

export function outlineOf(user: Account): UserOutline {
  const { id, email, name, role, suspended = false } = user;
  return { id, email, name, role, suspended, createdAt: new Date(user.createdAt).toISOString(), caps: capsOf(user) };
}

export async function detailsOf(platform: Platform, user: Account): Promise<UserDetails> {
  const [signIn, placeCount, visitCount] = await Promise.all([
    signInSummary(platform.store, user.id),
    platform.store.count(places, user.id),
    platform.store.count(visits, user.id),
  ]);
  const stored = { places: placeCount, visits: visitCount };
  return { ...outlineOf(user), historyDays: user.historyDays, signIn, stored };
}

export async function setSuspended(platform: Platform, userId: string, suspended: boolean): Promise<Account> {
  const user = await inTransaction(platform, async (transaction) => {
    await noteChangedRules(transaction, userId);
    // Their keys, and the phones of their groups' people, stop and start with them.
    for (const { group } of await groupsOf(transaction.store, userId))
      await markUserChanged(transaction.store, group.id);
    return changeAccount(transaction.store, userId, (found) => ({ ...found, suspended: suspended || undefined }));
  });
  await waitForCollectors(platform);
  return user;
}

/** Places, devices and destinations over a new cap stay. History over it is erased. */
export async function setCaps(
  platform: Platform,
  userId: string,
  changes: z.infer<typeof capChanges>,
): Promise<Account> {
  const user = await inTransaction(platform, async (transaction) => {
    const capped = await changeAccount(transaction.store, userId, (found) => ({
      ...found,
      caps: withCapChanges(found.caps, changes),
    }));
    const { mostDays, forGoodDays } = historyLimits(capped);
    const isOver = capped.historyDays > mostDays && capped.historyDays !== forGoodDays;
    return isOver ? { ...capped, ...(await changeHistoryDays(transaction, userId, mostDays)) } : capped;
  });
  await finishCleanups(platform, userId);
  return user;
}

/** The link opens the account to whoever holds it, so making one is logged. */
export async function resetByOperator(
  platform: Platform,
  userId: string,
  { clearTwoFactor, by }: { clearTwoFactor: boolean; by: string },
): ReturnType<typeof createResetLink> {
  platform.log.warn({ userId, by, clearTwoFactor }, 'An operator made a password reset link');
  return inTransaction(platform, async (transaction) => {
    if (clearTwoFactor) await transaction.store.removeWhere(twoFactors, userId);
    return createResetLink(transaction, userId, 'operator');
  });
}
