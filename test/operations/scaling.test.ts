import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { describeBackends } from '../support/backends.ts';
import { readableLog } from '../support/log.ts';
import { east, keptFixes, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startWebhookReceiver } from '../support/webhook-receiver.ts';
import { closing, startWithPlatform, useOwnership } from './support.ts';

const own = useOwnership();

/** The times of one user's fixes, in the order that the decision was given them. */
async function decidedOrder(platform, userId) {
  const records = await readableLog(platform, userId);
  return records.flatMap(([, , , steps]) => steps.filter(Array.isArray).map(([time]) => time));
}

describeBackends('adding and removing copies', (backend) => {
  test('keeps each user’s fixes in order, and fires each timer once', { timeout: 300_000 }, async () => {
    const receiver = own(await startWebhookReceiver(), closing);
    const env = { SOJOURN_PARTITIONS: '8', SOJOURN_TIMER_GRACE_SECONDS: '2' };
    const { sojourn, platform } = await startWithPlatform(own, { backend, env });
    const users = await sojourn.addUsers(16, '--admin');
    // Stands in for a load balancer, which sends requests to the newest copy.
    let front = sojourn.url;
    const balancer = { toString: () => front };
    const phones = await Promise.all(users.map((user) => pairPhone(user, balancer)));
    const [movers, sitters] = [users.slice(0, 6), users.slice(6)];
    for (const sitter of sitters) {
      await sitter.post('places', { name: 'Cafe', dwell: 2, ...east(0) });
      await sitter.post('destinations', { kind: 'webhook', url: receiver.url });
    }

    let isFlowing = true;
    const sent = [];
    const flowing = (async () => {
      for (let time = Date.now() - 48 * 3_600_000; isFlowing; time += 30_000) {
        sent.push(time - (time % 1000));
        const fix = { ...east(sent.length * 40), time: sent.at(-1) };
        await Promise.all([...phones.slice(0, movers.length).map((phone) => phone.report(fix)), sleep(100)]);
      }
    })();
    // Each sitter reports once, so only a timer can check them in.
    const waiting = phones.slice(movers.length);
    const startTimers = () => Promise.all(waiting.splice(0, 2).map((phone) => phone.report(east(0))));
    const hasSpread = async (copies) => {
      const { workers, partitions } = await users[0].get('admin/status');
      return partitions.unowned === 0 && workers.filter((worker) => worker.partitions.length > 0).length === copies;
    };

    await startTimers();
    const second = await sojourn.serve();
    front = second.url;
    await Promise.all([startTimers(), until('two processors', () => hasSpread(2))]);
    const third = await sojourn.serve('processor', 'injector');
    await Promise.all([startTimers(), until('three processors', () => hasSpread(3))]);
    front = sojourn.url;
    expect(await Promise.all([second.stop(), startTimers().then(() => 0)])).toEqual([0, 0]);
    await Promise.all([startTimers(), until('two processors again', () => hasSpread(2))]);
    expect(await third.stop()).toBe(0);
    await until('one processor', () => hasSpread(1));
    isFlowing = false;
    await flowing;

    // Reading the whole log at each probe would slow the processor that is still catching up.
    await until('the queue to empty', async () => (await platform.queue.backlog('inputs')).messages === 0);
    for (const mover of movers) {
      await until('every fix', async () => (await decidedOrder(platform, mover.id)).length >= sent.length);
      expect(await decidedOrder(platform, mover.id)).toEqual(sent);
      expect(await keptFixes(mover)).toHaveLength(sent.length);
    }
    await until('every timer', () => receiver.accepted().length >= sitters.length, 120_000);
    for (const sitter of sitters) expect((await sitter.get('checkins')).items).toMatchObject([{ number: 1 }]);
    const posted = receiver.requests.map(({ event }) => event.data.userId);
    expect(posted.sort()).toEqual(sitters.map(({ id }) => id).sort());
  });
});
