import { setRole } from '@sojourn/accounts';
import { DAY, MINUTE } from '@sojourn/core/time';
import { groupInvitations } from '@sojourn/groups';
import { newId } from '@sojourn/runtime/tokens';
import { describe, expect, test } from 'vitest';
import { createEmbedded } from '../support/backends.ts';
import { useGroupWorld } from './world.ts';

const world = useGroupWorld(createEmbedded, { SOJOURN_PUBLIC_URL: 'https://sojourn.example.org' });

async function invited(role = 'user', terms = {}) {
  const owner = await world.person('Parent', role);
  const { id: groupId } = await owner.call('POST', 'groups', { name: 'Family' });
  const group = `groups/${groupId}`;
  return { owner, group, groupId, ...(await owner.call('POST', `${group}/invitations`, terms)) };
}

const join = async (code) => (await world.person('Child')).status('POST', 'groups/join', { code });
const signedOut = (path, payload, remoteAddress = '192.0.2.1') =>
  world.app.inject({ method: 'POST', url: `/api/v1/${path}`, payload, remoteAddress });
const signUp = (invitation) =>
  signedOut('auth/sign-up', { email: `${newId()}@example.org`, name: 'Gran', password: 'a long password', invitation });

test('an invitation has a link, is listed without its code, and is stored as a hash', async () => {
  const { owner, group, groupId, id, code, link } = await invited('user', { name: 'For Gran' });
  expect(code).toMatch(/^\w{4}-\w{4}-\w{4}$/);
  expect(link).toBe(`https://sojourn.example.org/groups/join#${code}`);
  const listed = await owner.list(`${group}/invitations`);
  expect(listed).toMatchObject([
    { id, name: 'For Gran', createsAccount: false, expiresAt: '2026-03-11T08:00:00.000Z' },
  ]);
  const kept = JSON.stringify([listed, await world.platform.store.all(groupInvitations, groupId)]);
  expect(kept.replaceAll('-', '')).not.toContain(code.replaceAll('-', ''));
  const preview = await signedOut('groups/preview', { code });
  expect(preview.json()).toMatchObject({ name: 'Family', invitedBy: 'Parent', canSignUp: false });
});

test.each([
  ['in small letters, with spaces', ({ code }) => ` ${code.toLowerCase().replaceAll('-', ' ')}\n`],
  ['with letters for its digits', ({ code }) => code.replaceAll('-', '').replaceAll('0', 'o').replaceAll('1', 'l')],
  ['with a phone’s dashes', ({ code }) => code.replaceAll('-', '–')],
  ['as its whole link', ({ link }) => link],
])('a code can be given %s', async (_, typed) => {
  expect(await join(typed(await invited()))).toBe(200);
});

test('it admits one of those who race for it, and a member does not spend it', async () => {
  const { owner, group, code } = await invited();
  expect(await owner.status('POST', 'groups/join', { code })).toBe(409);
  expect((await Promise.all([join(code), join(code), join(code)])).sort()).toEqual([200, 400, 400]);
  expect(await owner.list(`${group}/members`)).toHaveLength(2);
  expect(await owner.list(`${group}/invitations`)).toEqual([]);
});

test.each([
  ['expires', async () => (world.now += 7 * DAY)],
  ['is withdrawn', ({ owner, group, id }) => owner.call('DELETE', `${group}/invitations/${id}`)],
  ['loses its group', ({ owner, group }) => owner.call('DELETE', group)],
  [
    'is from someone who is no longer an owner',
    async ({ owner, group }) => {
      const heir = await world.join(owner, group, await world.person('Heir'));
      await owner.call('PATCH', `${group}/members/${heir.id}`, { role: 'owner' });
      await heir.call('PATCH', `${group}/members/${owner.id}`, { role: 'member' });
    },
  ],
])('it ends when it %s', async (_, end) => {
  const invitation = await invited();
  await end(invitation);
  expect(await join(invitation.code)).toBe(400);
});

test('guessing is limited for an account, and for an address', async () => {
  const { code } = await invited();
  const guesser = await world.person('Guesser');
  for (let i = 0; i < 10; i++) expect(await guesser.status('POST', 'groups/join', { code: `${i}` })).toBe(400);
  expect(await guesser.status('POST', 'groups/join', { code })).toBe(429);
  const guess = async (path, body) => (await signedOut(path, body, '192.0.2.2')).statusCode;
  for (let i = 0; i < 50; i++) expect(await guess('groups/preview', { code: `${i}` })).toBe(400);
  expect(await guess('groups/preview', { code })).toBe(429);
  expect(await guess('auth/invitation', { invitation: code })).toBe(429);
  world.now += 15 * MINUTE;
  expect(await guesser.status('POST', 'groups/join', { code })).toBe(200);
});

describe('where signing up needs an invitation', () => {
  test('an administrator’s creates a plain account in the group, once', async () => {
    const { owner, group, code } = await invited('admin');
    expect((await signedOut('groups/preview', { code })).json().canSignUp).toBe(true);
    const { id } = (await signUp(code)).json();
    expect((await owner.list(`${group}/members`)).find((member) => member.id === id)).toMatchObject({
      name: 'Gran',
      role: 'member',
      places: [],
    });
    expect((await owner.call('GET', `admin/users/${id}`)).role).toBe('user');
    expect((await signUp(code)).statusCode).toBe(400);
  });

  test('no other creates one, and each still serves someone who has an account', async () => {
    const [plain, withheld, demoted] = await Promise.all([
      invited(),
      invited('admin', { createsAccount: false }),
      invited('admin'),
    ]);
    await setRole(world.platform.store, demoted.owner.id, 'user');
    for (const { code } of [plain, withheld, demoted]) {
      expect((await signUp(code)).json().message).toMatch(/cannot create an account/);
      expect(await join(code)).toBe(200);
    }
    expect(await plain.owner.status('POST', `${plain.group}/invitations`, { createsAccount: true })).toBe(403);
  });
});
