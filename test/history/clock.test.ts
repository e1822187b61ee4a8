import { DAY, HOUR } from '@sojourn/core/time';
import { expect, test } from 'vitest';
import { Server } from '../support/command.ts';
import { useSojourn } from '../support/person.ts';
import { keptFixes, outing } from '../support/phone.ts';

const shared = useSojourn();

test('a run with the clock 15 days fast removes no history, question or replay record', async () => {
  const user = await shared.person({ mode: 'ask' });
  await user.walk(outing([[90, 0]], Date.now() - HOUR));
  await user.awaitList('questions', 1);
  const replayed = async () => (await shared.sojourn.run('replay', '--user', user.id, '--json')).lines().length;
  await expect.poll(replayed, { timeout: 30_000 }).toBeGreaterThanOrEqual(90);

  const fastClock = `const now = Date.now; Date.now = () => now() + ${15 * DAY};`;
  const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(fastClock)}`;
  // Maintenance runs every job as it starts, and finishes them before it stops.
  const wrong = await new Server(['serve', 'maintenance'], { ...shared.sojourn.env, NODE_OPTIONS }).start();
  expect(await wrong.stop()).toBe(0);

  expect(await keptFixes(user)).toHaveLength(90);
  expect(await user.list('questions')).toHaveLength(1);
  expect(await replayed()).toBeGreaterThanOrEqual(90);
});
