import { deliveries, notices } from '@sojourn/delivery';
import { devices } from '@sojourn/devices';
import { importJobs, newVisitRecord, visits } from '@sojourn/journal';
import { openPlatform } from '@sojourn/operations';
import { places } from '@sojourn/places';
import { presences } from '@sojourn/platform';
import { cleanups } from '@sojourn/privacy';
import { stays } from '@sojourn/tracking';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { describeBackends } from '../support/backends.ts';
import { useSojourn } from '../support/person.ts';
import { until } from '../support/wait.ts';

const DAY = 86_400_000;

function visitOf(user, action, at) {
  const [place] = user.places;
  const visit = {
    id: action,
    placeId: place.id,
    arrivedAt: at,
    dwellEndedAt: at,
    decidedAt: at,
    device: 'phone',
    weak: false,
    late: false,
    action,
  };
  return newVisitRecord(user.id, visit, place, at);
}

describeBackends('maintenance', (backend) => {
  const shared = useSojourn({
    backend,
    env: { SOJOURN_PARTITIONS: '4' },
    processes: [['api', 'collector', 'processor']],
  });
  let platform;
  beforeAll(async () => {
    platform = await openPlatform(shared.sojourn.env);
  });
  afterAll(() => platform.close());

  it('clears what has expired and tells of a silent phone once, with two copies running', async () => {
    const { store, queue } = platform;
    const user = await shared.person({});
    const now = Date.now();
    const stay = { from: now, to: now, lat: 48, lon: 2 };
    const expired = Array.from({ length: backend.kind === 'embedded' ? 1200 : 20 }, (_, n) =>
      store.put(stays, user.id, `${n}`, { ...stay, expiresAt: now - 1 }),
    );
    const question = visitOf(user, 'ask', now - DAY);
    await Promise.all([
      ...expired,
      store.put(stays, user.id, 'kept', { ...stay, expiresAt: now + DAY }),
      store.put(importJobs, user.id, 'old', { updatedAt: now - 8 * DAY }),
      store.put(visits, user.id, question.id, question),
      store.update(devices, user.id, user.phone.id, (device) => ({ ...device, heardAt: now - 2 * DAY })),
      store.put(presences, '', 'old', { services: ['collector'], upSince: now - DAY, seenAt: now + 60_000 }),
      store.addOwner('gone', 'user'),
    ]);
    await store.put(places, 'gone', user.places[0].id, user.places[0]);
    await store.removeOwner('gone');
    await store.put(cleanups, '', 'gone', { id: 'gone', userId: 'gone', task: { kind: 'account' }, dueAt: now });
    // NATS ages its log by its own clock.
    const clock = vi.spyOn(Date, 'now').mockReturnValue(now - 4 * DAY);
    if (backend.kind === 'embedded') await queue.log.append([{ partition: 0, body: '[]' }]);
    clock.mockRestore();

    const copies = await Promise.all([shared.sojourn.serve('maintenance'), shared.sojourn.serve('maintenance')]);
    const left = async () => [
      await store.count(stays, user.id),
      await store.count(importJobs, user.id),
      await store.count(places, 'gone'),
      (await store.get(visits, user.id, question.id)).status,
      (await store.get(devices, user.id, user.phone.id)).silenceTold,
      (await queue.log.read({})[Symbol.asyncIterator]().next()).done,
    ];
    await expect.poll(left, { timeout: 90_000, interval: 300 }).toEqual([1, 0, 0, 'expired', true, true]);
    expect(await Promise.all(copies.map((copy) => copy.stop()))).toEqual([0, 0]);
    expect(await store.all(notices, user.id)).toMatchObject([{ kind: 'silent-device' }]);
  });

  it('finishes a delivery’s lease that a crash left, with no further fix or message', async () => {
    const { store, queue } = platform;
    const user = await shared.person({});
    const crashedAt = Date.now() - 60_000;
    await user.post('checkins', { placeId: user.places[0].id });

    const consumer = await queue.consume('deliveries');
    await consumer.ack(await consumer.take(10, AbortSignal.timeout(30_000)));
    await consumer.close();
    const [planned] = await store.all(deliveries, user.id);
    const attempts = [{ step: 'send', startedAt: crashedAt, endedAt: null, outcome: 'running', detail: null }];
    await store.put(deliveries, user.id, planned.id, {
      ...planned,
      attempts,
      tries: 1,
      lease: 'dead',
      doubtSince: crashedAt,
      dueAt: Date.now(),
    });
    await shared.sojourn.serve('injector');
    await until('the delivery', async () => (await store.get(deliveries, user.id, planned.id)).state === 'sent');
    expect((await store.get(deliveries, user.id, planned.id)).attempts).toMatchObject([
      { outcome: 'interrupted' },
      { outcome: 'done' },
    ]);
    expect(shared.receiver.requests.map(({ id }) => id)).toEqual([planned.id]);
  });
});
