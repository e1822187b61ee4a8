import { expireQuestions } from '@sojourn/checkins/questions';
import { MINUTE } from '@sojourn/core/time/time';
import { tellOfSilentDevices } from '@sojourn/devices/phones/silence';
import type { Platform } from '@sojourn/operations/open';
import { schema } from '@sojourn/operations/schema';
import { expiryClock } from '@sojourn/platform/expiry-clock';
import type { Service } from '@sojourn/platform/service';
import { sweepDeletedAccounts } from '@sojourn/privacy/account-deletion';
import { repeat } from '@sojourn/runtime/repeat';

/** Few enough that phones' commits get in between. */
const REMOVED_AT_ONCE = 500;

interface Job {
  name: string;
  everyMs: number;
  /** Does a bounded share, and gives true where more is waiting. `now` does not follow a sudden jump of the clock. */
  run(now: number): Promise<unknown>;
}

/** No job takes a lock: each is safe to run in several processes at once, and costs one indexed query when idle. */
function jobsOf(platform: Platform): Job[] {
  const { store, queue } = platform;
  const removals = schema.tables
    .filter(({ expiresAt }) => expiresAt)
    .map(
      (table): Job => ({
        name: `Removing expired ${table.name}`,
        everyMs: 10 * MINUTE,
        run: async (now) => (await store.removeExpired(table, now, REMOVED_AT_ONCE)) === REMOVED_AT_ONCE,
      }),
    );
  return [
    ...removals,
    { name: 'Trimming the log', everyMs: 10 * MINUTE, run: (now) => queue.log.trim(now) },
    { name: 'Closing unanswered questions', everyMs: MINUTE, run: (now) => expireQuestions(platform, now) },
    {
      name: 'Sweeping deleted accounts',
      everyMs: MINUTE,
      run: async (now) => (await sweepDeletedAccounts(platform, now)) > 0,
    },
    { name: 'Telling of silent phones', everyMs: 10 * MINUTE, run: () => tellOfSilentDevices(platform, Date.now()) },
  ];
}

export async function start(platform: Platform): Promise<Service> {
  const now = expiryClock(platform.store);
  const running = jobsOf(platform).map(({ run, ...job }) =>
    repeat({ ...job, log: platform.log }, async () => run(await now())),
  );
  return { stop: async () => void (await Promise.all(running.map((job) => job.stop()))) };
}
