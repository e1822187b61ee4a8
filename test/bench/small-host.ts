import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { startInstallation } from '../support/installation.ts';
import { east, outing, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startCountingReceiver, usageOf, whole } from './measure.ts';

const SETTLING_MS = 30_000;
const IDLE_MS = 60_000;

async function millisecondsOf(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** One person's server, idle after a check-in has gone all the way through. */
export async function smallHost() {
  const [sojourn, receiver] = await Promise.all([startInstallation({ processes: [] }), startCountingReceiver()]);
  try {
    const bareMs = await millisecondsOf(() => execFileSync(process.execPath, ['-e', '']));
    const readyMs = await millisecondsOf(() => sojourn.serve());
    const [{ url, child }] = sojourn.servers;
    const user = await sojourn.addUser();
    await user.post('places', { name: 'Home', ...east(0) });
    await user.post('destinations', { kind: 'webhook', url: receiver.url });
    await (await pairPhone(user, url)).reportAll(outing([[10, 0]]));
    await until('the check-in', () => receiver.checkins > 0);
    await sleep(SETTLING_MS);
    const before = usageOf(child.pid);
    await sleep(IDLE_MS);
    const { cpuMicroseconds, megabytes } = usageOf(child.pid);
    const percent = (cpuMicroseconds - before.cpuMicroseconds) / IDLE_MS / 10;
    return [
      {
        what: 'Ready, on a first start',
        figure: `${whole(readyMs)} ms`,
        baseline: `bare Node ${whole(bareMs)} ms`,
        target: '≤ 1,500 ms',
        met: readyMs <= 1500,
      },
      { what: 'Idle memory', figure: `${whole(megabytes)} MB`, target: '< 150 MB', met: megabytes < 150 },
      { what: 'Idle CPU', figure: `${percent.toFixed(2)}% of a core`, target: '< 1%', met: percent < 1 },
    ];
  } finally {
    receiver.close();
    await sojourn.dispose();
  }
}
