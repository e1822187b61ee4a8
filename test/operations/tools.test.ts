import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startStandaloneMongod } from '../../infra/test-servers/mongod.ts';
import { freePort } from '../../infra/test-servers/ports.ts';
import { describeBackends, isWanted } from '../support/backends.ts';
import { sojourn as run } from '../support/command.ts';
import { startInstallation } from '../support/installation.ts';
import { startMailbox } from '../support/mailbox.ts';
import { east, LATITUDE, pairPhone } from '../support/phone.ts';
import { describeWith } from '../support/programs.ts';
import { until } from '../support/wait.ts';
import { startWebhookReceiver } from '../support/webhook-receiver.ts';
import { closing, useOwnership } from './support.ts';

const own = useOwnership();
const SLOW = { timeout: 180_000 };

async function doctor(env) {
  const { code, lines } = await run(['doctor', '--json'], env);
  const wrong = lines().filter(({ level }) => level !== 'ok');
  for (const finding of wrong) expect(finding.remedy).toMatch(/\w/);
  const checks = (wanted) => lines().flatMap(({ level, check }) => (level === wanted ? [check] : []));
  return { code, wrong, ok: checks('ok'), warnings: checks('warning'), problems: checks('problem') };
}

describeBackends('status, hold and doctor', (backend) => {
  test('follow a check-in from the backlog, past a hold, to its delivery', SLOW, async () => {
    const [receiver, mailbox] = [own(await startWebhookReceiver(), closing), own(await startMailbox())];
    const sojourn = own(await startInstallation({ backend, processes: [['api', 'collector']] }));
    const admin = await sojourn.addUser('--admin');
    const status = () => admin.get('admin/status');
    await admin.post('places', { name: 'Cafe', dwell: 0, ...east(0) });
    await admin.post('destinations', { kind: 'webhook', url: receiver.url });
    expect((await sojourn.run('hold', 'webhook', 'swarm')).stdout).toBe('Held kinds: webhook, swarm\n');
    await (await pairPhone(admin, sojourn.url)).report(east(0));

    const partitions = backend.kind === 'scaled' ? 32 : 8;
    const [stalled] = (await sojourn.run('status', '--json')).lines();
    expect(stalled).toMatchObject({
      backend: backend.kind,
      queues: [{ name: 'inputs', messages: 1 }, { messages: 0 }, { messages: 0 }],
      missingServices: ['processor', 'injector', 'maintenance'],
      partitions: { total: partitions, unowned: partitions },
      heldKinds: ['webhook', 'swarm'],
    });
    const env = { ...sojourn.env, ...mailbox.env, SOJOURN_PUBLIC_URL: sojourn.url };
    const sick = await doctor(env);
    expect(sick).toMatchObject({ code: 1, problems: ['services'] });
    expect(sick.ok).toEqual(expect.arrayContaining(['store', 'queue', 'secret', 'clock', 'public-url', 'mail']));
    const risks = backend.kind === 'scaled' ? ['mongodb', 'mongodb', 'nats', 'nats'] : [];
    expect(sick.warnings.filter((check) => check !== 'disk')).toEqual([...risks, 'holds', 'public-url']);
    expect(mailbox.mails).toEqual([]);

    const worker = await sojourn.serve('processor', 'injector', 'maintenance');
    const isHeld = ({ items }) => /operator is holding/.test(items[0]?.reason);
    await until('the delivery to be held', () => admin.get('deliveries').then(isHeld));
    expect(receiver.requests).toEqual([]);
    receiver.statusFor = () => (receiver.requests.length === 1 ? 503 : 204);
    await admin.delete('admin/holds/webhook');
    const isSent = (found) => found.deliveries[0]?.sent === 1 && found;
    const after = await until('the delivery to be counted', () => status().then(isSent), 120_000);
    expect(after).toMatchObject({
      deliveries: [{ kind: 'webhook', sent: 1, failed: 0, failedAttempts: 1 }],
      workers: [{ partitions: [] }, { pid: worker.child.pid, partitions: { length: partitions } }],
      heldKinds: ['swarm'],
    });
    const { stdout } = await sojourn.run('status');
    expect(stdout).toMatch(/^webhook +1 +0 +0 +0 +1$/m);
    expect(stdout + JSON.stringify(after)).not.toContain('Cafe');
    expect(stdout + JSON.stringify(after)).not.toMatch(LATITUDE);
    expect(await doctor(env)).toMatchObject({ code: 0, problems: [] });
  });
});

test('operator routes are for administrators, and metrics are not on the public port', async () => {
  const sojourn = own(await startInstallation({ env: { SOJOURN_METRICS_PORT: `${await freePort()}` } }));
  const user = await sojourn.addUser();
  const { paths } = await (await fetch(`${sojourn.url}/api/v1/openapi.json`)).json();
  const routes = Object.entries(paths)
    .filter(([path]) => path.includes('/admin/'))
    .flatMap(([path, methods]) => Object.keys(methods).map((method) => [method.toUpperCase(), path]));
  expect(routes.length).toBeGreaterThanOrEqual(9);
  for (const [method, path] of routes) {
    const tail = path.replace('/api/v1/', '').replace(/^\//, '').replace(/{\w+}/, 'webhook');
    expect([tail, (await user.request(method, tail)).status]).toEqual([tail, 403]);
    expect([tail, (await fetch(`${sojourn.url}/api/v1/${tail}`, { method })).status]).toEqual([tail, 401]);
  }
  expect(await (await fetch(`${sojourn.url}/metrics`)).text()).not.toContain('sojourn_');
});

test('doctor names each fault of a set-up, and no tool makes an installation by mistake', SLOW, async () => {
  const sojourn = own(await startInstallation({ processes: [] }));
  expect((await doctor(sojourn.env)).warnings).toContain('store');
  const backup = join(sojourn.env.SOJOURN_DATA_DIR, 'backup.gz');
  const aboutUsers = [
    ['user', 'list'],
    ['user', 'find', 'user@example.org'],
    ['import', backup, '--user', 'user@example.org'],
  ];
  for (const args of [['hold', 'swarm'], ['backup', backup], ['replay'], ['trace', 'id'], ...aboutUsers]) {
    expect(await sojourn.run(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining('no data') });
  }
  expect(existsSync(join(sojourn.env.SOJOURN_DATA_DIR, 'store.db'))).toBe(false);

  await sojourn.run('user', 'add', 'user@example.org');
  const stranger = own(createServer((_, response) => response.end('Another site')).listen(0, '127.0.0.1'), closing);
  const closed = `127.0.0.1:${await freePort()}`;
  const broken = await doctor({
    ...sojourn.env,
    SOJOURN_SECRET: 'x'.repeat(32),
    SOJOURN_SMTP_URL: `smtp://${closed}`,
    SOJOURN_MAIL_FROM: 'sojourn@example.org',
    SOJOURN_PUBLIC_URL: `http://127.0.0.1:${stranger.address().port}`,
  });
  expect(broken).toMatchObject({ code: 1, problems: ['secret', 'public-url', 'mail'] });
  expect((await doctor({ ...sojourn.env, PORT: 'eighty' })).problems).toEqual(['settings']);

  const down = await doctor({
    SOJOURN_NATS_URL: `nats://user:hunter2@${closed}`,
    SOJOURN_MONGODB_URL: `mongodb://user:hunter2@${closed}/sojourn`,
  });
  expect(down.problems).toEqual(['store', 'queue']);
  expect(JSON.stringify(down.wrong)).not.toContain('hunter2');
});

if (isWanted('scaled')) {
  describeWith(['mongod'], 'a standalone MongoDB', () => {
    test('is refused with the step that makes it a replica set', SLOW, async () => {
      const { url } = own(await startStandaloneMongod());
      const env = {
        SOJOURN_MONGODB_URL: `${url}/sojourn`,
        SOJOURN_NATS_URL: `nats://127.0.0.1:${await freePort()}`,
        SOJOURN_SECRET: 's'.repeat(32),
      };
      const step = expect.stringMatching(/standalone.*--replSet rs0.*rs\.initiate\(\)/);
      expect(await run(['status'], env)).toMatchObject({ code: 1, stderr: step });
      expect((await doctor(env)).wrong).toContainEqual(expect.objectContaining({ check: 'store', message: step }));
    });
  });
}
