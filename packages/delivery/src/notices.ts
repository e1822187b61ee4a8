import { getUser } from '@sojourn/accounts/users/users';
import { HOUR } from '@sojourn/core/time/time';
import type { Platform } from '@sojourn/operations/open';
import { derivedId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store/store';
import { tellChannels } from './channels.ts';
import { type Notice, notices } from './tables.ts';

/** A repeat within this finishes what a crash cut short. A later one must not bring old news to a new channel. */
const FRESH_MS = HOUR;

export interface NoticeDraft extends Pick<Notice, 'kind' | 'text' | 'destinationId'> {
  /** The user is told once for each key. */
  key: string;
}

export function noticeId(key: string): string {
  return derivedId(key);
}

/** Tells the user of a fault, in the API and on the channel that they picked. Safe to repeat. Name no place in it. */
export async function notifyUser(platform: Platform, userId: string, { key, ...draft }: NoticeDraft): Promise<void> {
  const { store } = platform;
  const user = await getUser(store, userId);
  if (!user) return;
  const [id, createdAt] = [noticeId(key), Date.now()];
  const notice = await store.update(notices, userId, id, (found) => (found ? undefined : { ...draft, id, createdAt }));
  if (!notice || notice.createdAt < createdAt - FRESH_MS) return;
  await tellChannels(platform, user, { event: 'notice', variant: id, text: notice.text });
}

/** The row stays, so that the same fault is not reported again. Undefined where there is no such notice. */
export function dismissNotice(store: Store, userId: string, id: string): Promise<Notice | undefined> {
  return store.update(notices, userId, id, (found) => found && { ...found, dismissed: true as const });
}
