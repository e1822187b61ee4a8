import { setTimeout as sleep } from 'node:timers/promises';
import { Webhook } from 'standardwebhooks';
import { afterEach, expect, test } from 'vitest';
import { describeBackends } from './support/backends.ts';
import { startInstallation } from './support/installation.ts';
import { east, keptFixes, outing, pairPhone } from './support/phone.ts';
import { until } from './support/wait.ts';
import { startWebhookReceiver } from './support/webhook-receiver.ts';

const PLACES = { Cafe: 0, Garage: 1440, Library: 2880, Gym: 5760 };
// Ten minutes at each of three places, driving through the garage on the way.
const OUTING = [
  [11, 0],
  [3, 720, 12],
  [11, 2880],
  [3, 3600, 12],
  [11, 5760],
];
const SLOW = { timeout: 240_000 };

describeBackends('the whole path', (backend) => {
  let sojourn;
  let receiver;
  afterEach(() => Promise.all([sojourn?.dispose(), receiver?.close()]));

  async function start(options) {
    receiver = await startWebhookReceiver();
    sojourn = await startInstallation({ backend, ...options });
  }

  async function furnish(user, places, collector = sojourn.servers[0]) {
    for (const place of places) await user.post('places', place);
    user.secret = (await user.post('destinations', { kind: 'webhook', url: `${receiver.url}/${user.id}` })).secret;
    user.phone = await pairPhone(user, collector.url);
    return user;
  }

  test('loses, doubles and misnumbers nothing while services run apart and are killed', SLOW, async () => {
    const processes = [['api'], ['collector'], ['processor', 'injector'], ['processor', 'injector']];
    await start({ processes });
    const refused = new Set();
    receiver.statusFor = ({ id }) => (refused.size < 3 && !refused.has(id) && refused.add(id) ? 503 : 204);
    const places = Object.entries(PLACES).map(([name, metres]) => ({ name, radius: 75, ...east(metres) }));
    const users = await Promise.all(
      (await sojourn.addUsers(8)).map((user) => furnish(user, places, sojourn.servers[1])),
    );

    const fixes = outing(OUTING);
    const victims = new Map([
      [6, 2],
      [15, 1],
      [20, 3],
      [33, 2],
    ]);
    for (const [minute, fix] of fixes.entries()) {
      const victim = sojourn.servers[victims.get(minute)];
      const sent = users.map((user) => user.phone.reportAll(minute % 7 === 0 ? [fix, fix] : [fix]));
      await Promise.all([...sent, victim?.crashAndRestart()]);
    }

    await until('every check-in', () => receiver.accepted().length >= users.length * 3, 120_000);
    const summary = (checkins) => checkins.map(({ number, place }) => `${number} ${place.name}`).sort();
    for (const user of users) {
      await until('every acknowledged fix', async () => (await keptFixes(user)).length === fixes.length);
      const delivered = receiver.accepted().filter(({ userId }) => userId === user.id);
      expect(summary(delivered)).toEqual(['1 Cafe', '2 Library', '3 Gym']);
      expect(summary((await user.get('checkins')).items)).toEqual(['1 Cafe', '2 Library', '3 Gym']);
      for (const { body, headers } of receiver.requests.filter(({ path }) => path === `/${user.id}`)) {
        expect(() => new Webhook(user.secret).verify(body, headers)).not.toThrow();
      }
    }
    const accepted = (id) => receiver.requests.some((request) => request.id === id && request.status === 204);
    await until('each refused key to be tried again', () => [...refused].every(accepted));
  });

  test('finishes a dwell by its stored timer, across a crash, once phones have had their grace', SLOW, async () => {
    await start({ env: { SOJOURN_TIMER_GRACE_SECONDS: '6' } });
    const user = await furnish(await sojourn.addUser(), [{ name: 'Cafe', dwell: 6, ...east(0) }]);
    const arrivedAt = Date.now();
    await user.phone.report({ ...east(0), time: arrivedAt });
    const { dwell } = await until('the dwell to start', async () => {
      const now = await user.get('now');
      return now.dwell && now;
    });
    await sojourn.servers[0].stop('SIGKILL');
    expect(receiver.requests).toEqual([]);
    await sleep(Date.parse(dwell.decidesAt) - Date.now());
    const restartedAt = Date.now();
    await sojourn.servers[0].start();

    const checkin = await until('the check-in', () => receiver.accepted()[0], 90_000);
    expect(checkin).toMatchObject({ number: 1, place: { name: 'Cafe' }, arrivedAt: new Date(arrivedAt).toISOString() });
    const [stored] = (await user.get('checkins')).items;
    expect(stored.weak).toBe(true);
    expect(Date.parse(stored.decidedAt)).toBeGreaterThanOrEqual(restartedAt + 6000);
  });

  test('applies a changed place to the very next fix, in another process, and stops cleanly', SLOW, async () => {
    await start({ processes: [['api'], ['collector', 'processor', 'injector']] });
    const user = await furnish(await sojourn.addUser(), [], sojourn.servers[1]);
    const place = await user.post('places', { name: 'Door', dwell: 0, ...east(5000) });
    await user.phone.report({ ...east(0), time: Date.now() - 60_000 });
    await until('the first fix', async () => (await keptFixes(user)).length === 1);

    await user.patch(`places/${place.id}`, east(200));
    await user.phone.report(east(200));
    await until('the check-in', () => receiver.accepted().length === 1);
    expect(await Promise.all(sojourn.servers.map((server) => server.stop()))).toEqual([0, 0]);
  });
});
