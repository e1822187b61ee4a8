import { spawnSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { startInstallation } from '../support/installation.ts';
import { keptFixes, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';

const PRIVATE = { lat: 47.3141592, lon: 8.2718281 };
const DELETED = { lat: 46.1618033, lon: 7.1414213 };
const ELSEWHERE = { lat: 45.5772156, lon: 6.6931471 };

test('private positions and a deleted account leave the data folder, while several processes go on working', async () => {
  const sojourn = await startInstallation({
    processes: [
      ['api', 'collector'],
      ['processor', 'maintenance'],
    ],
  });
  onTestFinished(sojourn.dispose);
  const users = await sojourn.addUsers(3);
  const [hidden, leaving] = users;
  const [hiddenPhone, leavingPhone, busyPhone] = await Promise.all(users.map((user) => pairPhone(user, sojourn.url)));
  // Its first five decimals, which any encoding of a position keeps.
  const isOnDisk = ({ lat }) => {
    const words = ['--recursive', '--quiet', '--fixed-strings', `${lat}`.slice(0, 8), sojourn.env.SOJOURN_DATA_DIR];
    return spawnSync('grep', words).status === 0;
  };
  const stay = (position) =>
    Array.from({ length: 30 }, (_, i) => ({ ...position, time: Date.now() - (30 - i) * 60_000 }));

  await hidden.post('places', { name: 'Home', lat: 47.3143, lon: 8.2716, radius: 100, mode: 'private' });
  await leavingPhone.reportAll(stay(DELETED));
  await until('the fixes', async () => (await keptFixes(leaving)).length === 30);
  expect(isOnDisk(DELETED)).toBe(true);
  await hiddenPhone.reportAll(stay(PRIVATE));
  await leaving.delete('me');

  const areGone = async () => {
    await busyPhone.report(ELSEWHERE);
    return !isOnDisk(PRIVATE) && !isOnDisk(DELETED);
  };
  await until('both to leave the disk', areGone, 60_000);
  expect(isOnDisk(ELSEWHERE)).toBe(true);
});
