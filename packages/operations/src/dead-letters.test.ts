import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { changeUser, createUser } from '@sojourn/accounts';
import { deleteAccount } from '@sojourn/privacy';
import { deadLetter } from '@sojourn/tracking';
import { expect, it, onTestFinished, vi } from 'vitest';
import { eachDeadLetter } from './dead-letters.ts';
import { withPlatform } from './open.ts';

function inFreshInstallation(work) {
  const folder = mkdtempSync(join(tmpdir(), 'sojourn-letters-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return withPlatform({ SOJOURN_DATA_DIR: folder, SOJOURN_LOG_LEVEL: 'silent' }, work);
}

const bodyOf = (...users) => JSON.stringify(users.map(({ id }) => [id, [1, 0, 'phone', 49.1, 2.9]]));
const fail = (platform, ...users) =>
  deadLetter(platform, 'inputs', { partition: 0, body: bodyOf(...users) }, new Error('No.'));

async function bodiesByOwner(platform) {
  const bodies = {};
  for await (const { owner, value } of eachDeadLetter(platform)) bodies[owner] = value.body;
  return bodies;
}

it('keeps nothing of a shared message that its users have deleted, or do not keep', () =>
  inFreshInstallation(async (platform) => {
    const [stays, keepsNone, left, leaves] = await Promise.all(
      ['a', 'b', 'c', 'd'].map((name) => createUser(platform, { email: `${name}@example.org` })),
    );
    await changeUser(platform.store, keepsNone.id, (user) => ({ ...user, historyDays: 0 }));
    await deleteAccount(platform, left);
    await fail(platform, stays, keepsNone, left, leaves);
    await deleteAccount(platform, leaves);
    expect(await bodiesByOwner(platform)).toEqual({ [stays.id]: bodyOf(stays), [keepsNone.id]: null });
  }));

it('sets a message aside even where its user cannot be read', () =>
  inFreshInstallation(async (platform) => {
    const user = await createUser(platform, { email: 'user@example.org' });
    vi.spyOn(platform.store, 'get').mockRejectedValueOnce(new SyntaxError('Damaged.'));
    await fail(platform, user);
    expect(await bodiesByOwner(platform)).toEqual({ [user.id]: bodyOf(user) });
  }));
