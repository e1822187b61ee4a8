import { identityKey, OIDC, signInMethodsOf } from '@sojourn/accounts/sign-in/records';
import { identities, type Tombstone, tombstones } from '@sojourn/accounts/sign-in/tables';
import { administrators, ONLY, type User, users } from '@sojourn/accounts/users/tables';
import { releaseEmail } from '@sojourn/accounts/users/users';
import { DAY, HOUR, MINUTE } from '@sojourn/core/time/time';
import { clearShownPlace } from '@sojourn/delivery/destinations/shown-places';
import { destinations } from '@sojourn/delivery/tables';
import { forgetCredentials } from '@sojourn/devices/phones/credentials';
import type { Platform } from '@sojourn/operations/open';
import { schema } from '@sojourn/operations/schema';
import type { Store } from '@sojourn/store/store';
import { SYSTEM } from '@sojourn/store/table';

/** After the deletion. Most writes in flight land within seconds; an upload or a frozen worker may take hours. */
const SWEEPS_AFTER_MS = [MINUTE, 10 * MINUTE, 3 * HOUR, DAY, 7 * DAY];
const SWEEPS_AT_ONCE = 50;

async function releaseClaims(store: Store, userId: string, claims: NonNullable<Tombstone['claims']>): Promise<void> {
  await Promise.all([
    releaseEmail(store, claims.email, userId),
    store.remove(administrators, SYSTEM, userId),
    ...claims.identities.map((key) =>
      store.update(identities, SYSTEM, key, (claim) => (claim?.userId === userId ? null : undefined)),
    ),
  ]);
}

/** Safe to repeat, and to run twice at once. */
async function sweep(platform: Platform, userId: string, { deletedAt, claims }: Tombstone, now: number): Promise<void> {
  const { store } = platform;
  // Every service reads this row before it acts for a user, so it goes first.
  await store.remove(users, userId, ONLY);
  await forgetCredentials(platform, userId);
  await Promise.all(schema.tables.map((table) => store.removeRange(table, userId)));
  store.shredRemoved();
  if (claims) await releaseClaims(store, userId, claims);
  const sweepAt = SWEEPS_AFTER_MS.map((after) => deletedAt + after).find((time) => time > now);
  if (sweepAt === undefined) await store.remove(tombstones, SYSTEM, userId);
  else await store.put(tombstones, SYSTEM, userId, { deletedAt, sweepAt });
}

/** Removes all that the user has. The tombstone is written first, so that maintenance finishes the job after a crash. */
export async function deleteAccount(platform: Platform, { id, email }: User): Promise<void> {
  const linked = (await signInMethodsOf(platform, id)).filter(({ providerId }) => providerId === OIDC);
  const connected = await platform.store.all(destinations, id);
  await Promise.all(connected.map((destination) => clearShownPlace(platform, id, destination)));
  const now = Date.now();
  const claims = { email, identities: linked.map(({ accountId }) => identityKey(accountId)) };
  const tombstone: Tombstone = { deletedAt: now, sweepAt: now, claims };
  await platform.store.put(tombstones, SYSTEM, id, tombstone);
  await sweep(platform, id, tombstone, now);
  platform.log.info({ userId: id }, 'Deleted an account');
}

/** For maintenance: removes what was written for deleted users since. Says how many it swept; call again until 0. */
export async function sweepDeletedAccounts(platform: Platform, now: number): Promise<number> {
  const due = await platform.store.due(tombstones, { upTo: now, limit: SWEEPS_AT_ONCE });
  for (const { id, value } of due) await sweep(platform, id, value, now);
  return due.length;
}
