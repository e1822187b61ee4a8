import { afterAll, beforeAll, expect, test } from 'vitest';
import { east, outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { APPS, drainQueue, ownTracksLocation, postOwnTracks } from './apps.ts';
import { startInspected } from './kept.ts';

const MINUTE = 60_000;

let sojourn;
let users;
beforeAll(async () => {
  sojourn = await startInspected();
  users = await sojourn.addUsers(20);
});
afterAll(() => sojourn?.dispose());

async function personAt(places) {
  const user = users.pop();
  for (const [name, metres] of Object.entries(places))
    await user.post('places', { name, radius: 100, ...east(metres) });
  const device = await user.post('devices', { name: 'Phone' });
  const start = Math.floor(Date.now() / 1000) * 1000 - 60 * MINUTE;
  async function send(minute, metres, more = {}) {
    const message = { ...ownTracksLocation({ time: start + minute * MINUTE, ...east(metres) }), ...more };
    expect((await postOwnTracks(sojourn.url, device, message)).status).toBe(200);
  }
  return {
    user,
    device,
    start,
    send,
    async stay(from, to, more) {
      for (let minute = from; minute <= to; minute++) await send(minute, 10, more?.(minute));
    },
    keptCount: (count) => until(`${count} fixes`, async () => (await sojourn.kept(user)).length === count),
    refused: (reason, count) =>
      until(`${count} of ${reason}`, async () =>
        (await user.get(`devices/${device.id}`)).refusals.find(
          (each) => each.reason === reason && each.count === count,
        ),
      ),
    checkins: (count) =>
      until(`${count} check-ins`, async () => {
        const { items } = await user.get('checkins');
        const found = items.map(({ place, arrivedAt }) => [place.name, (Date.parse(arrivedAt) - start) / MINUTE]);
        return found.length >= count && found.reverse();
      }),
  };
}

test('each app sends a day through an outage, and no fix is lost and no queue jams', async () => {
  const legs = [
    [480, 0],
    [10, 500, 10],
    [480, 7000],
    [10, 6500, -10],
    [460, 0],
  ];
  const day = outing(legs).filter(({ speed }, minute) => speed !== 0 || minute % 4 === 0);
  const fixes = day.map((fix) => ({ ...fix, speed: Math.abs(fix.speed) }));
  const [server] = sojourn.servers;
  let outage;
  const phones = [];
  for (const [name, app] of Object.entries(APPS)) {
    const person = await personAt({ Home: 0, Work: 7000 });
    phones.push({ name, app, person, progress: { sent: 0, failures: 0 } });
  }
  // The server is killed once the slowest phone is half-way. The others wait for that, so that each meets the outage.
  const isHalfWay = new Set();
  for (const { name, progress } of phones) {
    progress.afterEach = async (share) => {
      if (share < 0.5 || isHalfWay.has(name)) return;
      if (isHalfWay.add(name).size === phones.length) server.child.kill('SIGKILL');
      await until('the outage', () => !server.isRunning || outage);
      outage ??= until('all to fail', () => phones.every((each) => each.progress.failures > 0)).then(() =>
        server.start(),
      );
    };
  }
  await Promise.all(
    phones.map(({ app, person, progress }) => drainQueue(app, app.requests(person.device, fixes), progress)),
  );
  await outage;

  for (const { name, person } of phones) {
    await person.keptCount(fixes.length);
    const kept = await sojourn.kept(person.user);
    const view = ({ time, lat, lon, speed }) => [time, lat, lon, Math.round(speed ?? 0)];
    expect(kept.map(view), name).toEqual(fixes.map(view));
    expect(
      (await person.checkins(3)).map(([place]) => place),
      name,
    ).toEqual(['Home', 'Work', 'Home']);
    expect(server.output).not.toContain(person.device.password);
  }
});

test('pings that repeat a fix are not new fixes', async () => {
  const { send, start, keptCount, checkins } = await personAt({ P: 0 });
  await send(0, 20);
  for (const minute of [15, 30, 45]) await send(0, 20, { t: 'p', created_at: start / 1000 + minute * 60 });
  await send(50, 20);
  await keptCount(2);
  expect(await checkins(1)).toEqual([['P', 0]]);
});

test('an old ping does not override later fixes', async () => {
  const { user, send, start, keptCount } = await personAt({ P: 0 });
  for (const [minute, metres] of [30, 800, 1600].entries()) await send(minute, metres, { vel: 47 });
  for (const minute of [15, 30]) await send(0, 30, { t: 'p', created_at: start / 1000 + minute * 60 });
  await send(45, 30, { t: 'p' });
  await send(50, 1600);
  await keptCount(4);
  expect((await user.get('checkins')).items).toEqual([]);
});

test('a fix from the future is set aside, shown, and freezes nothing', async () => {
  const { send, stay, refused, checkins } = await personAt({ P: 0 });
  await send(4 * 365 * 24 * 60, 5000);
  await stay(10, 20);
  expect((await refused('future', 1)).text).toContain('clock');
  expect(await checkins(1)).toEqual([['P', 10]]);
});

test('fixes dated two decades back show a wrong clock', async () => {
  const { user, start, stay, refused } = await personAt({ P: 0 });
  await stay(0, 10, (minute) => ({
    tst: start / 1000 + minute * 60 - 619_315_200,
    created_at: start / 1000 + minute * 60,
  }));
  await refused('wrong-clock', 11);
  expect((await user.get('checkins')).items).toEqual([]);
});

test('0,0 and saved regions are not fixes, and break no visit', async () => {
  const { send, stay, refused, keptCount, checkins } = await personAt({ P: 0, Gym: 3000 });
  await stay(0, 6);
  for (let minute = 7; minute < 23; minute++) await send(minute, 0, { lat: 0, lon: 0 });
  for (const minute of [24, 31]) await send(minute, 3000, { _type: 'waypoint', desc: 'Gym', rad: 100 });
  await send(50, 10);
  await Promise.all([refused('no-position', 16), refused('not-a-fix', 2), keptCount(8)]);
  expect(await checkins(1)).toEqual([['P', 0]]);
});

test('a batch with a duplicate, sent twice and newest first, is stored once', async () => {
  const { device, start, keptCount, checkins } = await personAt({ P: 0 });
  const fixes = [10, 9, 8, 7, 6, 5, 4, 4, 3, 2, 1, 0].map((minute) => ({ time: start + minute * MINUTE, ...east(10) }));
  for (let time = 0; time < 2; time++) {
    const reply = await fetch(`${sojourn.url}/ingest/fixes`, {
      method: 'POST',
      headers: { authorization: `Bearer ${device.token}` },
      body: JSON.stringify({ fixes: [...fixes, { time: 'soon', ...east(0) }] }),
    });
    expect(await reply.json()).toEqual({ accepted: 12, refused: [{ index: 12, reason: 'no-time' }] });
  }
  await keptCount(11);
  expect(await checkins(1)).toEqual([['P', 0]]);
});

test('an oversized message is acknowledged and counted', async () => {
  const { send, refused, keptCount } = await personAt({});
  await send(0, 0, { padding: 'x'.repeat(3_000_000) });
  await send(1, 0);
  await Promise.all([refused('too-large', 1), keptCount(1)]);
});
