import { MINUTE, SECOND } from '@sojourn/core/time';
import type { DestinationOwner } from '@sojourn/delivery';
import {
  type ConnectionContext,
  connectionOf,
  type Destination,
  destinations,
  notifyUser,
  withCredentials,
} from '@sojourn/delivery';
import { beforePosting, LocalFailure, SendFailure } from '@sojourn/destinations/failure';
import { KINDS } from '@sojourn/destinations/kinds';
import type { InTransaction, Platform } from '@sojourn/platform';
import type { Store } from '@sojourn/store';
import { limitEnd, type Result } from './outcome.ts';
import { logUnlessOutage } from './save-delivery.ts';

const REFRESH_AHEAD_MS = 2 * MINUTE;
/** Longer than a request can take. */
const REFRESH_LOCK_MS = 25 * SECOND;
const UNSTATED_LIMIT_MS = 2 * SECOND;

export function needsRefresh({ tokenExpiresAt }: Destination, now: number): boolean {
  return tokenExpiresAt !== undefined && tokenExpiresAt - REFRESH_AHEAD_MS <= now;
}

/** Changes a destination only while it has the credentials that `used` had: the user may have reconnected since. */
export function updateIfSameCredentials(
  store: Store,
  ownerId: string,
  used: Destination,
  change: (destination: Destination) => Destination | undefined,
): Promise<Destination | undefined> {
  return store.update(destinations, ownerId, used.id, (found) =>
    found?.sealed === used.sealed ? change(found) : undefined,
  );
}

/** Writes what a failure says about the destination as a whole, where every injector will see it. */
export async function recordFailure(
  transaction: InTransaction,
  ownerId: string,
  used: Destination,
  failure: SendFailure,
): Promise<void> {
  const { store, clock } = transaction;
  const now = clock.now();
  if (failure.outcome === 'rate-limited') {
    const limitedUntil = limitEnd(failure, now) ?? now + UNSTATED_LIMIT_MS;
    await updateIfSameCredentials(store, ownerId, used, (found) => ({
      ...found,
      limitedUntil: Math.max(limitedUntil, found.limitedUntil ?? 0),
    }));
  } else if (failure.outcome === 'expired') {
    await updateIfSameCredentials(store, ownerId, used, (found) => ({ ...found, tokenExpiresAt: 0 }));
  } else if (failure.outcome === 'revoked') {
    const stored = await updateIfSameCredentials(store, ownerId, used, (found) => ({
      ...found,
      status: found.status === 'ready' ? 'reconnect' : found.status,
      problem: failure.message,
    }));
    if (stored?.status !== 'reconnect') return;
    await notifyUser(transaction, ownerId, {
      key: `reconnect ${used.sealed}`,
      kind: 'reconnect',
      text: `"${used.name}" no longer accepts Sojourn. Nothing goes there until you reconnect it.`,
      destinationId: used.id,
    }).catch(logUnlessOutage(transaction));
  }
}

/** Marks a destination that cannot be reached, until a post gets through. Only a change is written. */
export async function recordReach(
  { store, clock }: InTransaction,
  ownerId: string,
  used: Destination,
  result: Result,
): Promise<void> {
  if (result.outcome === 'done' && used.failing) {
    await updateIfSameCredentials(store, ownerId, used, (found) => found.failing && { ...found, failing: undefined });
  }
  if (!(result instanceof SendFailure) || result instanceof LocalFailure) return;
  const { outcome, message: reason } = result;
  // A refusal marks no destination, but it does outdate the reason of one that is marked.
  const isFailing = outcome === 'not-sent' || outcome === 'unknown' || used.failing !== undefined;
  if (!isFailing || reason === used.failing?.reason) return;
  await updateIfSameCredentials(store, ownerId, used, (found) =>
    found.failing?.reason === reason
      ? undefined
      : { ...found, failing: { since: found.failing?.since ?? clock.now(), reason } },
  );
}

/** Gives the destination with a fresh token, or undefined while another injector is getting one. */
export async function refreshToken(
  platform: ConnectionContext & Pick<Platform, 'store'>,
  owner: DestinationOwner,
  stale: Destination,
): Promise<Destination | undefined> {
  const [{ store }, ownerId] = [platform, owner.id];
  const now = platform.clock.now();
  const row = await store.row(destinations, ownerId, stale.id);
  if (!row || !needsRefresh(row.value, now)) return row?.value;
  if ((row.value.refreshingUntil ?? 0) > now) return undefined;
  const locked = (await store.replace(destinations, row, { ...row.value, refreshingUntil: now + REFRESH_LOCK_MS }))
    ?.value;
  const refreshing = locked && KINDS[locked.kind].refresh?.(connectionOf(platform, owner, locked));
  if (!locked || !refreshing) return undefined;
  const grant = await beforePosting(refreshing).catch((failure: SendFailure) => failure);
  const unlocked = await updateIfSameCredentials(store, ownerId, locked, (found) => ({
    ...(grant instanceof SendFailure
      ? found
      : { ...withCredentials(platform, ownerId, found, grant.credentials), tokenExpiresAt: grant.expiresAt }),
    refreshingUntil: undefined,
  }));
  if (grant instanceof SendFailure) throw grant;
  return unlocked;
}
