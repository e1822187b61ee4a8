import { createECDH } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KIND_NAMES } from '@sojourn/destinations/port';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../infra/test-servers/ports.ts';
import { createEmbedded, describeBackends } from '../support/backends.ts';
import { sojourn as run } from '../support/command.ts';
import { startInstallation } from '../support/installation.ts';
import { startMailbox } from '../support/mailbox.ts';
import { east, keptFixes, outing, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startWebhookReceiver } from '../support/webhook-receiver.ts';

const PASSWORD = 'a long enough password';
const OPERATOR_KEYS = Object.fromEntries(
  ['GOOGLE', 'FOURSQUARE', 'FACEBOOK'].flatMap((name) =>
    ['ID', 'SECRET'].map((part) => [`SOJOURN_${name}_CLIENT_${part}`, 'unused']),
  ),
);

async function owned(starting) {
  const thing = await starting;
  onTestFinished(() => (thing.dispose ?? thing.close)());
  return thing;
}

test('a missing or changed file is named, nothing is written, and a backup is still whole', {
  timeout: 180_000,
}, async () => {
  const { SOJOURN_DATA_DIR: folder } = (await owned(createEmbedded())).env;
  const { SOJOURN_DATA_DIR: safe } = (await owned(createEmbedded())).env;
  const env = { SOJOURN_DATA_DIR: folder, PORT: `${await freePort()}` };
  const [file, backup] = [join(folder, 'secret'), join(safe, 'backup.gz')];
  await run(['user', 'add', 'user@example.org'], env);
  expect((await run(['reset-secret', '--yes'], env)).stderr).toContain('nothing to reset');
  renameSync(file, join(safe, 'secret'));

  const contents = () => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'base64')]);
  const before = contents();
  expect(await run(['serve'], env)).toMatchObject({ code: 1, stderr: expect.stringContaining(`${file} is missing`) });
  expect((await run(['reset-secret'], env)).stdout).toContain('Nothing was changed');
  expect(contents()).toEqual(before);
  expect(await run(['backup', backup], env)).toMatchObject({ code: 0, stderr: expect.stringContaining('missing') });
  expect(existsSync(file)).toBe(false);
  expect((await run(['restore', backup], { SOJOURN_DATA_DIR: safe })).stdout).toContain('Restored 1 user');

  writeFileSync(file, '');
  expect((await run(['user', 'list'], env)).stderr).toContain(`${file} is not the secret`);
  expect((await run(['reset-secret', '--yes'], env)).stderr).toContain('too short');

  const bare = { SOJOURN_DATA_DIR: join(safe, 'bare') };
  expect((await run(['restore', backup], bare)).stderr).toContain('--without-secret');
  for (const words of [
    ['restore', backup, '--without-secret'],
    ['reset-secret', '--yes'],
  ])
    expect((await run(words, bare)).code).toBe(0);
  expect((await run(['user', 'list'], bare)).stdout).toContain('user@example.org');
});

test('a reset changes nothing while the queue does not open', { timeout: 60_000 }, async () => {
  const { SOJOURN_DATA_DIR: folder } = (await owned(createEmbedded())).env;
  const env = { SOJOURN_DATA_DIR: folder };
  await run(['user', 'add', 'user@example.org'], env);
  writeFileSync(join(folder, 'queue.db'), 'This is no database. '.repeat(100));
  const refusal = await run(['reset-secret', '--yes'], {
    ...env,
    SOJOURN_SECRET: 'another secret of thirty-two characters',
  });
  expect(refusal).toMatchObject({ code: 1, stderr: expect.stringContaining('not a database') });
  rmSync(join(folder, 'queue.db'));
  expect((await run(['user', 'list'], env)).stdout).toContain('user@example.org');
});

describeBackends('a reset of the secret', (backend) => {
  test('loses only what was encrypted, and each loss can be mended', { timeout: 240_000 }, async () => {
    const [receiver, mailbox] = [await owned(startWebhookReceiver()), await owned(startMailbox())];
    const sojourn = await owned(startInstallation({ backend, env: { ...OPERATOR_KEYS, ...mailbox.env } }));
    const [server] = sojourn.servers;
    const user = await sojourn.addUser('--admin');
    const post = (path, body) =>
      fetch(`${sojourn.url}/api/v1/${path}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(body),
      });
    async function setPassword(env) {
      const link = (await run(['user', 'reset-password', user.id], env)).stdout.trim();
      expect((await post('auth/reset-password', { token: link.split('#')[1], password: PASSWORD })).ok).toBe(true);
    }
    const signIn = async () => (await post('auth/sign-in', { email: user.email, password: PASSWORD })).status;
    await setPassword(sojourn.env);
    await sojourn.run('user', 'invite');

    const closed = `http://127.0.0.1:${await freePort()}`;
    const settings = {
      webhook: { url: receiver.url },
      ntfy: { server: closed, topic: 'mine' },
      email: { to: user.email },
      mqtt: { host: '127.0.0.1', port: Number(new URL(closed).port) },
      mastodon: { server: closed },
      'facebook-page': { page: 'mine' },
      'web-push': {
        endpoint: closed,
        p256dh: createECDH('prime256v1').generateKeys('base64url'),
        auth: 'A'.repeat(22),
      },
    };
    for (const kind of KIND_NAMES) await user.post('destinations', { kind, ...settings[kind] });
    const connection = { kind: 'traccar', url: closed, token: 'a-token' };
    const source = await user.post('sources', { name: 'Car', device: '1', connection });
    const keyed = await user.post('devices', { name: 'Old phone', encryptionKey: 'a passphrase' });
    const phone = await pairPhone(user, sojourn.url);
    await user.post('places', { name: 'Cafe', ...east(0) });
    const fixes = outing([
      [1, 5000],
      [10, 0],
    ]);
    await phone.report(fixes[0]);
    await until('a fix', async () => (await keptFixes(user)).length === 1);

    const env = { ...sojourn.env, SOJOURN_SECRET: 'another secret of thirty-two characters' };
    expect((await run(['reset-secret', '--yes'], env)).stderr).toContain('Stop every service');
    await server.stop();
    const { stdout } = await run(['reset-secret', '--yes'], env);
    for (const line of [
      'provider: 1.',
      'Invitations: ',
      `destinations: ${KIND_NAMES.length}.`,
      'sources: 1.',
      'keys: 1.',
    ])
      expect(stdout).toContain(line);
    expect(stdout).toContain(user.email);
    server.env = env;
    await server.start();

    const { items } = await user.get('destinations');
    const needsReconnecting = { status: 'reconnect', problem: expect.stringContaining('lost'), settings: {} };
    expect(items).toMatchObject(KIND_NAMES.map(() => needsReconnecting));
    expect(JSON.stringify(items)).not.toContain('undefined');
    expect(await user.get(`sources/${source.id}`)).toMatchObject({ problem: expect.stringContaining('lost') });
    expect((await user.get('notices')).items[0].text).toContain('need reconnecting');
    for (const path of ['me', 'me/export', 'devices', 'admin/invitations']) await user.get(path);
    expect(await signIn()).toBe(401);
    await setPassword(env);
    expect(await signIn()).toBe(200);
    await user.patch(`devices/${keyed.id}`, { encryptionKey: 'a passphrase' });
    await user.patch(`sources/${source.id}`, { connection });

    await phone.reportAll(fixes.slice(1));
    const webhook = items.find(({ kind }) => kind === 'webhook');
    const isWaiting = ({ destination, state }) => destination.id === webhook.id && state === 'reconnect';
    await until('a delivery to wait', async () => (await user.get('deliveries')).items.some(isWaiting), 120_000);
    expect((await user.request('POST', `destinations/${webhook.id}/connect`)).status).toBe(409);
    for (const { id, kind } of items.filter(({ kind }) => settings[kind]))
      await user.patch(`destinations/${id}`, { settings: settings[kind] });
    await until('the check-in at the webhook', () => receiver.accepted().length === 1, 120_000);
    expect(await keptFixes(user)).toHaveLength(fixes.length);
    expect(server.output).not.toContain('left to be taken up again');
  });
});
