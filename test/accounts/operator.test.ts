import { afterAll, beforeAll, expect, test } from 'vitest';
import { startInstallation } from '../support/installation.ts';
import { PASSWORD, setUpLinkOf, signedUp, tokenOf, Visitor } from './support/visitor.ts';

let sojourn;
let admin;
const user = async (...args) => (await sojourn.run('user', ...args, '--json')).lines()[0];

beforeAll(async () => {
  sojourn = await startInstallation({ processes: [['api']] });
  admin = await sojourn.addUser('--admin');
});
afterAll(() => sojourn.dispose());

test('the set-up link dies once there is an administrator', async () => {
  const invitation = tokenOf(await setUpLinkOf(sojourn.servers[0]));
  expect((await new Visitor(sojourn.url).post('auth/invitation', { invitation })).status).toBe(400);
});

test('a user who was added gets a password by a link, and keeps their id and token', async () => {
  const [added, visitor] = [await sojourn.addUser(), new Visitor(sojourn.url)];
  expect((await visitor.signIn(added.email)).status).toBe(401);
  const { link } = await user('reset-password', added.email);
  await visitor.post('auth/reset-password', { token: tokenOf(link), password: PASSWORD });
  await visitor.signIn(added.email);
  expect([(await visitor.whoAmI()).id, (await added.get('me')).id]).toEqual([added.id, added.id]);
});

test('a suspended user can neither use a session nor sign in, until resumed', async () => {
  const visitor = await signedUp(sojourn, admin);
  expect((await user('suspend', visitor.email)).suspended).toBe(true);
  expect((await visitor.request('GET', 'places')).status).toBe(403);
  expect((await new Visitor(sojourn.url).signIn(visitor.email)).body.message).toContain('suspended');
  await admin.patch(`admin/users/${visitor.id}`, { suspended: false });
  expect((await visitor.request('GET', 'places')).status).toBe(200);
});

test('caps hold, shorten history, and go back to the default', async () => {
  const visitor = await signedUp(sojourn, admin);
  const addPlace = () => visitor.post('places', { name: 'Library', lat: 1, lon: 2, radius: 50 });
  expect(await user('cap', visitor.id, '--places', '0', '--history-days', '3')).toMatchObject({ historyDays: 3 });
  expect((await addPlace()).status).toBe(409);
  const { caps } = await admin.patch(`admin/users/${visitor.id}`, { caps: { places: null } });
  expect(caps).toMatchObject({ places: 10_000, historyDays: 3 });
  expect((await addPlace()).status).toBe(201);
  expect((await sojourn.run('user', 'cap', visitor.id, '--places', 'many')).stderr).toContain('--places must be');
});

test('users are listed a page at a time, and found by part of their address', async () => {
  await sojourn.run('user', 'add', 'a@paged.example.org', 'b@paged.example.org', 'c@paged.example.org');
  const first = await admin.get('admin/users?search=PAGED&limit=2');
  const second = await admin.get(`admin/users?search=PAGED&limit=2&cursor=${first.next}`);
  expect([...first.items, ...second.items].map(({ email }) => email[0])).toEqual(['a', 'b', 'c']);
  expect(second.next).toBeNull();
  expect((await sojourn.run('user', 'list', 'paged', '--json')).lines()).toHaveLength(3);
});

test('deleting by the command needs --yes', async () => {
  const visitor = await signedUp(sojourn, admin);
  expect((await sojourn.run('user', 'delete', visitor.email)).code).toBe(1);
  expect(await visitor.whoAmI()).not.toBeNull();
  await user('delete', visitor.email, '--yes');
  expect(await visitor.whoAmI()).toBeNull();
});

test('a withdrawn invitation is dead', async () => {
  const { id, link } = await user('invite', '--admin');
  expect((await admin.get('admin/invitations')).items).toMatchObject([{ id, role: 'admin' }]);
  await admin.delete(`admin/invitations/${id}`);
  expect((await new Visitor(sojourn.url).post('auth/invitation', { invitation: tokenOf(link) })).status).toBe(400);
});

test("a deleted administrator's invitations are withdrawn, and nobody else's", async () => {
  const leaving = await sojourn.addUser('--admin');
  const links = [
    await leaving.post('admin/invitations', {}),
    await admin.post('admin/invitations', {}),
    await user('invite'),
  ];
  await admin.delete(`admin/users/${leaving.id}`);
  const check = ({ link }) => new Visitor(sojourn.url).post('auth/invitation', { invitation: tokenOf(link) });
  expect((await Promise.all(links.map(check))).map(({ status }) => status)).toEqual([400, 200, 200]);
  expect((await admin.request('GET', `admin/users/${leaving.id}`)).body.message).toBe('There is no such user.');
});

test('an administrator is the last one while every other is suspended', async () => {
  const other = await sojourn.addUser('--admin');
  expect((await admin.get('me')).lastAdministrator).toBe(false);
  await admin.patch(`admin/users/${other.id}`, { suspended: true });
  expect((await admin.get('me')).lastAdministrator).toBe(true);
});

test('administrators cannot lock themselves out', async () => {
  for (const [method, body] of [['PATCH', { role: 'user' }], ['PATCH', { suspended: true }], ['DELETE']]) {
    expect((await admin.request(method, `admin/users/${admin.id}`, body)).status).toBe(409);
  }
});
