import { currentPause, getAccount, markUserChanged } from '@sojourn/accounts';
import { MINUTE } from '@sojourn/core/time';
import { type NoticeDraft, notifyUser } from '@sojourn/delivery';
import { type InTransaction, inTransaction, isRunning, type Platform, readPresences } from '@sojourn/platform';
import type { Row } from '@sojourn/store';
import { type Device, devices } from './tables.ts';

const DEVICES_PER_CALL = 500;
/** Our own downtime is not a phone's silence. Within this of its end, a working phone has retried or pinged. */
const LISTEN_FIRST_MS = 30 * MINUTE;

/** For a device or a polled source. */
export async function tellOfSilence(
  platform: Platform,
  userId: string,
  now: number,
  notice: Pick<NoticeDraft, 'key' | 'text' | 'deviceId'>,
): Promise<void> {
  const user = await getAccount(platform.store, userId);
  // Someone who has paused may well have turned the app off.
  if (!user || user.suspended || currentPause(user, now)) return;
  await notifyUser(platform, userId, { ...notice, kind: 'silent-device' });
}

async function tellOf(platform: InTransaction, row: Row<Device>, now: number): Promise<void> {
  // The phone may have been heard, or the user told by another process, since the row was read.
  if (!(await platform.store.replace(devices, row, { ...row.value, silenceTold: true }))) return;
  await markUserChanged(platform.store, row.owner);
  const { id, name, app, heardAt } = row.value;
  // A script runs when it likes.
  if (app !== 'script') {
    await tellOfSilence(platform, row.owner, now, {
      key: `silent-device ${id} ${heardAt}`,
      deviceId: id,
      text: `"${name}" has sent nothing for a day, so it cannot check you in. Open its app, and check that it may run in the background and use your location.`,
    });
  }
}

/**
 * Tells users, once for each silence, of phones not heard from for a day.
 * Gives true where more may be waiting.
 */
export async function tellOfSilentDevices(platform: Platform, now: number): Promise<boolean> {
  const rows = await platform.store.due(devices, { upTo: now, limit: DEVICES_PER_CALL });
  if (rows.length === 0) return false;
  const hasListened = (await readPresences(platform.store)).some(
    (presence) =>
      presence.services.includes('collector') && isRunning(presence, now) && now - presence.upSince >= LISTEN_FIRST_MS,
  );
  if (!hasListened) return false;
  await Promise.all(rows.map((row) => inTransaction(platform, (transaction) => tellOf(transaction, row, now))));
  return rows.length === DEVICES_PER_CALL;
}
