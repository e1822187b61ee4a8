import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { HOUR } from '@sojourn/core/time';
import { openPlatform } from '@sojourn/operations';
import { tracks } from '@sojourn/tracking';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { describeBackends } from '../support/backends.ts';
import { readableLog } from '../support/log.ts';
import { iso, useSojourn } from '../support/person.ts';
import { LATITUDE, outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';

describeBackends('the replay log', (backend) => {
  const shared = useSojourn({ backend, env: { SOJOURN_PARTITIONS: '2' } });
  let platform;
  beforeAll(async () => {
    platform = await openPlatform({ ...shared.sojourn.env, SOJOURN_LOG_LEVEL: 'silent' });
  });
  afterAll(() => platform.close());

  const loggedFixes = async ({ id }) =>
    (await readableLog(platform, id)).flatMap(([, , , steps]) => steps.filter(Array.isArray));
  const trackOf = ({ id }) => platform.store.get(tracks, id, id);

  async function loggedPerson() {
    const user = await shared.person();
    await user.walk(outing([[5, 0]], Date.now() - 2 * HOUR));
    await until('the log', async () => (await loggedFixes(user)).length === 5);
    return { user, logKey: (await trackOf(user)).logKey };
  }

  test.each([
    ['erases a range', (user) => user.post('history/erase', { from: iso(0), to: iso(Date.now() - HOUR) })],
    ['shortens their history', (user) => user.put('history/settings', { days: 7 })],
    ['deletes their account', (user) => user.delete('me')],
  ])('cannot be read for a user who %s', async (_, forget) => {
    const { user, logKey } = await loggedPerson();
    await forget(user);
    expect((await trackOf(user))?.logKey).not.toBe(logKey);
    expect(await loggedFixes(user)).toEqual([]);
  });

  test('holds no position in clear, and no backup holds a key to it', async () => {
    const { user, logKey } = await loggedPerson();
    const bodies = [];
    for await (const entries of platform.queue.log.read({})) bodies.push(...entries.map(({ body }) => body));
    expect(bodies.join()).toContain(user.id);
    expect(bodies.join()).not.toMatch(LATITUDE);

    const folder = mkdtempSync(join(tmpdir(), 'sojourn-log-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    await shared.sojourn.run('backup', join(folder, 'backup.gz'));
    const backup = gunzipSync(readFileSync(join(folder, 'backup.gz'))).toString();
    expect(backup).toContain('"tracks"');
    expect(backup).not.toContain(logKey);
  });
});
