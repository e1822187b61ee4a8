import { getUser } from '@sojourn/accounts/users/users';
import type { Platform } from '@sojourn/platform/platform';
import { inTransaction } from '@sojourn/platform/platform';
import { derivedId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store/store';
import { tellChannels } from './channels.ts';
import { type Notice, notices } from './tables.ts';

export interface NoticeDraft extends Pick<Notice, 'kind' | 'text' | 'destinationId'> {
  /** The user is told once for each key. */
  key: string;
}

export function noticeId(key: string): string {
  return derivedId(key);
}

/** Shows the user a fault in the API and the dashboard. Gives the notice's id, unless its key was used before. */
export async function addNotice(
  store: Store,
  userId: string,
  { key, ...draft }: NoticeDraft,
): Promise<string | undefined> {
  const id = noticeId(key);
  return (await store.insert(notices, userId, id, { ...draft, id, createdAt: Date.now() })) ? id : undefined;
}

/** Adds a notice, and sends it on the channels that the user picked. Safe to repeat. Name no place in it. */
export function notifyUser(platform: Platform, userId: string, draft: NoticeDraft): Promise<void> {
  return inTransaction(platform, async (transaction) => {
    const user = await getUser(transaction.store, userId);
    const id = user && (await addNotice(transaction.store, userId, draft));
    if (id) await tellChannels(transaction, user, { event: 'notice', variant: id, text: draft.text });
  });
}

/** The row stays, so that the same fault is not reported again. Undefined where there is no such notice. */
export function dismissNotice(store: Store, userId: string, id: string): Promise<Notice | undefined> {
  return store.update(notices, userId, id, (found) => found && { ...found, dismissed: true as const });
}
