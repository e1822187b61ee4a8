import { requireUser } from '@sojourn/accounts';
import { MINUTE } from '@sojourn/core/time';
import { KINDS } from '@sojourn/destinations/kinds';
import { inTransaction, type Platform } from '@sojourn/platform';
import { ConflictError, NotFoundError } from '@sojourn/runtime/errors';
import { newSecret } from '@sojourn/runtime/tokens';
import { releaseWaiting } from '../actions.ts';
import { type LinkClaims, sealLink } from '../links.ts';
import { clearReconnectNotices, notifyUser, type PlanningContext } from '../notices.ts';
import type { Destination } from '../tables.ts';
import { addressStamp, requestConfirmation } from './confirmation.ts';
import { connectionOf, requireSettings, withCredentials } from './connection.ts';
import { changeDestination, requireDestination } from './destinations.ts';
import type { DestinationOwner } from './owner.ts';
import { invalidateShownPlace } from './shown-places.ts';

export const OAUTH_FLOW_MS = 15 * MINUTE;

function redirectUri({ config }: Pick<Platform, 'config'>): string {
  return `${config.publicUrl}/api/v1/oauth/callback`;
}

function resumed(destination: Destination): Destination | undefined {
  if (destination.status === 'confirming') return { ...destination, problem: null };
  if (destination.status !== 'reconnect') return undefined;
  return { ...destination, status: 'ready', problem: null, announcedAt: undefined, failing: undefined };
}

/** Connects or reconnects, in whatever way the kind needs. It gives a flow where the user must agree at a page. */
export async function connectDestination(
  platform: Platform,
  owner: DestinationOwner,
  id: string,
): Promise<{ url: string; flowId: string } | undefined> {
  const { store, vault } = platform;
  const destination = await requireDestination(store, owner.id, id);
  requireSettings(destination);
  const { oauth } = KINDS[destination.kind];
  if (oauth) {
    const flowId = newSecret();
    const expiresAt = platform.clock.now() + OAUTH_FLOW_MS;
    const state = sealLink(platform, 'oauth', { userId: owner.id, destinationId: id, flowId, expiresAt });
    const connection = connectionOf(platform, owner, destination);
    const { url, pending } = await oauth.begin(connection, { redirectUri: redirectUri(platform), state });
    const sealedFlow = vault.seal({ flowId, pending }, `flow ${id}`);
    await changeDestination(store, owner.id, id, (found) => ({ ...found, sealedFlow }));
    return { url, flowId };
  }
  await inTransaction(platform, async (transaction) => {
    const saved = await changeDestination(transaction.store, owner.id, id, resumed);
    if (saved.status === 'ready') await clearReconnectNotices(transaction.store, owner.id, id);
    await requestConfirmation(transaction, owner, saved);
    await invalidateShownPlace(transaction.store, owner.id, saved, platform.clock.now());
    await releaseWaiting(transaction, owner.id, id);
  });
  return undefined;
}

export async function finishOAuth(platform: Platform, state: LinkClaims<'oauth'>, code: string): Promise<void> {
  const { store, vault } = platform;
  const { userId, destinationId: id } = state;
  const destination = await requireDestination(store, userId, id);
  const { sealedFlow } = destination;
  const flow = sealedFlow && vault.open<{ flowId: string; pending: unknown }>(sealedFlow, `flow ${id}`);
  const { oauth } = KINDS[destination.kind];
  const stale = new ConflictError('That attempt to connect is over. Start again.');
  if (!oauth || !flow || flow.flowId !== state.flowId) throw stale;
  const connection = connectionOf(platform, await requireUser(store, userId), destination);
  const grant = await oauth.finish(connection, { redirectUri: redirectUri(platform), code, pending: flow.pending });
  await inTransaction(platform, async (transaction) => {
    await changeDestination(transaction.store, userId, id, (found) => {
      if (found.sealedFlow !== sealedFlow) throw stale;
      return {
        ...withCredentials(platform, userId, found, grant.credentials),
        status: 'ready',
        problem: null,
        account: grant.account ?? null,
        tokenExpiresAt: grant.expiresAt,
        sealedFlow: undefined,
        failing: undefined,
      };
    });
    await clearReconnectNotices(transaction.store, userId, id);
    await releaseWaiting(transaction, userId, id);
  });
}

export async function confirmRecipient(
  platform: Pick<Platform, 'store' | 'vault'>,
  link: LinkClaims<'confirmations'>,
): Promise<void> {
  const { userId, destinationId } = link;
  await platform.store.transaction(async (store) => {
    const { status } = await changeDestination(store, userId, destinationId, (found) => {
      if (addressStamp(platform, userId, found) !== link.addressStamp) throw new NotFoundError('link');
      return found.status === 'confirming' ? { ...found, status: 'ready', problem: null } : undefined;
    });
    if (status === 'ready') await clearReconnectNotices(store, userId, destinationId);
  });
}

/** Only the recipient can start it again, by confirming anew. */
export function unsubscribeRecipient(context: PlanningContext, link: LinkClaims<'unsubscriptions'>): Promise<void> {
  const { userId, destinationId } = link;
  const problem = 'The recipient unsubscribed.';
  return inTransaction(context, async (transaction) => {
    const { name } = await changeDestination(transaction.store, userId, destinationId, (found) =>
      addressStamp(context, userId, found) === link.addressStamp
        ? { ...found, status: 'confirming', problem }
        : undefined,
    );
    const text = `A recipient of "${name}" unsubscribed.`;
    await notifyUser(transaction, userId, {
      key: `unsubscribed ${destinationId}`,
      kind: 'reconnect',
      text,
      destinationId,
    });
  });
}
