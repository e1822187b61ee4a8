import { MINUTE } from '@sojourn/core/time';
import { quotasOf } from '@sojourn/devices';
import { readStatus, type Status } from '@sojourn/operations';
import { type Platform, readWorkers } from '@sojourn/platform';
import { clockFinding, type Finding, ok, problem, warning } from './finding.ts';

const LONG_WAIT_SECONDS = (5 * MINUTE) / 1000;

function workFindings({ missingServices, queues, due, deadLetters, heldKinds }: Status): Finding[] {
  const missing = missingServices.join(' ');
  const waits = [
    ...queues.map(({ name, oldestSeconds }) => ({ what: `The ${name} queue`, oldestSeconds })),
    ...Object.entries(due).map(([name, { oldestSeconds }]) => ({ what: `Work on due ${name}`, oldestSeconds })),
  ].filter(({ oldestSeconds }) => oldestSeconds > LONG_WAIT_SECONDS);
  return [
    missing
      ? problem('services', `Nothing runs ${missingServices.join(', ')}.`, `Run: sojourn serve ${missing}`)
      : ok('services', 'Every service is running.'),
    ...waits.map(({ what, oldestSeconds }) =>
      warning('backlog', `${what} is ${oldestSeconds} s behind.`, 'Read the workers’ logs, or add workers.'),
    ),
    deadLetters > 0 && warning('dead-letters', `${deadLetters} set aside.`, 'Run: sojourn dead-letters list'),
    heldKinds.length > 0 &&
      warning(
        'holds',
        `Nothing goes to ${heldKinds.join(', ')}.`,
        `Run: sojourn hold --release ${heldKinds.join(' ')}`,
      ),
  ].filter((finding) => finding !== false);
}

export async function checkRunning(platform: Platform): Promise<Finding[]> {
  // Refuses a wrong SOJOURN_POLL_QUOTAS even where nothing is polled yet.
  quotasOf(platform.config);
  const [status, workers] = await Promise.all([
    readStatus(platform),
    readWorkers(platform.store, platform.clock.now()),
  ]);
  // A heartbeat may be old for good reason, but never from the future.
  const [newest] = workers.toSorted((a, b) => b.seenAt - a.seenAt);
  const sinceEver = { from: Number.NEGATIVE_INFINITY, to: platform.clock.now() };
  const clock = newest && clockFinding(`the worker on ${newest.host}`, newest.seenAt, sinceEver);
  return [...(clock ? [clock] : []), ...workFindings(status)];
}
