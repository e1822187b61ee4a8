import { getUser } from '@sojourn/accounts';
import { SECOND } from '@sojourn/core/time';
import type { Platform } from '@sojourn/platform';
import { allFinished } from '@sojourn/runtime/promises';
import type { Row } from '@sojourn/store';
import { settleAnnouncement } from './announce.ts';
import { settleFollow } from './follow.ts';
import { type StayTask, stayTasks } from './tables.ts';

const TASKS_AT_ONCE = 50;
/** A task that fails, or whose process dies, is due again after this. */
const LEASE_MS = 30 * SECOND;

async function settle(platform: Platform, row: Row<StayTask>): Promise<void> {
  const { store, clock } = platform;
  const task = row.value;
  if (!(await store.replace(stayTasks, row, { ...task, dueAt: clock.now() + LEASE_MS }))) return;
  const user = await getUser(store, row.owner);
  if (!user) return store.remove(stayTasks, row.owner, row.id);
  await (task.kind === 'announce' ? settleAnnouncement : settleFollow)(platform, user, task);
}

/** For maintenance. Safe to run twice at once. Says whether more may be waiting. */
export async function settleStayTasks(platform: Platform, now: number): Promise<boolean> {
  const due = await platform.store.due(stayTasks, { upTo: now, limit: TASKS_AT_ONCE });
  await allFinished(due.map((row) => settle(platform, row)));
  return due.length === TASKS_AT_ONCE;
}
