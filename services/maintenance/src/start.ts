import { expireQuestions, findDroppedVisits, finishDueTakeovers, settleStayTasks } from '@sojourn/checkins';
import { MINUTE, SECOND } from '@sojourn/core/time';
import { tellOfSilentDevices } from '@sojourn/devices';
import { settleExpectations } from '@sojourn/households';
import { measureVisits } from '@sojourn/journal';
import { expiryClock, type Platform, type Service } from '@sojourn/platform';
import { expireReplacedStays, finishAbandonedCleanups } from '@sojourn/privacy';
import { repeat } from '@sojourn/runtime/repeat';
import { expires } from '@sojourn/store';
import { CollectorUptime } from '@sojourn/tracking';
import { sweepCatalogue } from '@sojourn/venues';

interface Job {
  name: string;
  everyMs: number;
  /** Does one bounded batch, and returns true if more is waiting. */
  run(): Promise<unknown>;
}

/** No job takes a lock: each is safe to run in several processes at once, and costs one indexed query when idle. */
function jobsOf(platform: Platform): Job[] {
  const { database, queue } = platform;
  const uptime = CollectorUptime.configured(platform.config);
  // It ignores clock jumps. Each reading is a write, so only the jobs that remove things take one.
  const expiryTime = expiryClock(platform);
  const removals = database.tables.filter(expires).map(
    (table): Job => ({
      name: `Removing expired ${table.name}`,
      everyMs: 10 * MINUTE,
      run: async () => database.removeExpired(table, await expiryTime()),
    }),
  );
  return [
    ...removals,
    {
      name: 'Removing expired stays that imports replaced',
      everyMs: 10 * MINUTE,
      run: async () => expireReplacedStays(database, await expiryTime()),
    },
    { name: 'Trimming the log', everyMs: 10 * MINUTE, run: async () => queue.log.trim(await expiryTime()) },
    {
      name: 'Closing unanswered questions',
      everyMs: MINUTE,
      run: async () => expireQuestions(platform, await expiryTime()),
    },
    {
      name: 'Freeing the catalogue’s space',
      everyMs: MINUTE,
      run: async () => sweepCatalogue(database, await expiryTime()),
    },
    { name: 'Asking about stays', everyMs: 2 * SECOND, run: () => settleStayTasks(platform, platform.clock.now()) },
    {
      name: 'Finishing removals',
      everyMs: 20 * SECOND,
      run: () => finishAbandonedCleanups(platform, platform.clock.now()),
    },
    {
      name: 'Taking over past stays',
      everyMs: MINUTE,
      run: () => finishDueTakeovers(platform, platform.clock.now()),
    },
    { name: 'Checking expected arrivals', everyMs: 5 * SECOND, run: () => settleExpectations(platform, uptime) },
    { name: 'Finding the silences of visits', everyMs: 5 * SECOND, run: () => measureVisits(platform) },
    {
      name: 'Finding unrecorded visits',
      everyMs: 10 * MINUTE,
      run: () => findDroppedVisits(platform, platform.clock.now()),
    },
    {
      name: 'Telling of silent phones',
      everyMs: 10 * MINUTE,
      run: () => tellOfSilentDevices(platform, platform.clock.now()),
    },
  ];
}

export async function start(platform: Platform): Promise<Service> {
  const running = jobsOf(platform).map(({ run, ...job }) => repeat({ ...job, log: platform.log }, run));
  return { stop: async () => void (await Promise.all(running.map((job) => job.stop()))) };
}
