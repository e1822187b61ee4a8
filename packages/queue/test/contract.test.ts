import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { UnavailableError } from '@sojourn/runtime/errors';
import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { MAX_BODY_BYTES } from '../src/port.ts';
import { bodiesOf, describeQueues, numbered, openForTest, PATIENTLY, takeBriefly, takeExactly } from './support.ts';

const LONG_LEASE_MS = 600_000;

describeQueues('the queue', (create) => {
  let env;
  const open = (more = {}, leaseMs = LONG_LEASE_MS) => openForTest({ ...env, ...more }, leaseMs);
  const emptied = (queue, name) =>
    expect.poll(() => queue.backlog(name), PATIENTLY).toEqual({ messages: 0, bytes: 0, oldestPublishedAt: null });

  beforeEach(async () => {
    const installation = await create();
    env = installation.env;
    onTestFinished(installation.dispose);
  });

  async function owning(queue, partitions) {
    const consumer = await queue.consumePartitions();
    await consumer.assign(partitions);
    return consumer;
  }

  it('keeps messages across a restart until they are acked', async () => {
    const bodies = ['', '{"a":"日本 😀 \\u0000"}', ' line\r\nbreak ', '007', 'x'.repeat(MAX_BODY_BYTES)];
    const [first, before] = [await open(), Date.now()];
    await first.publish(
      'deliveries',
      bodies.map((body) => ({ partition: 0, body })),
    );
    await first.close();
    const queue = await open();
    const consumer = await queue.consume('deliveries');
    const messages = await takeExactly(consumer, bodies.length);
    expect(bodiesOf(messages)).toEqual(bodies);
    expect(messages[0].publishedAt).toBeGreaterThanOrEqual(before);
    expect(messages[0].publishedAt).toBeLessThanOrEqual(Date.now());
    expect(await queue.backlog('deliveries')).toMatchObject({
      messages: 5,
      oldestPublishedAt: messages[0].publishedAt,
    });
    expect((await queue.backlog('polls')).messages).toBe(0);
    expect(await queue.progress('polls')).toEqual({ published: 0, finished: 0 });
    const [finished, published] = [messages[0].sequence, messages[4].sequence];
    await consumer.ack([messages[0], messages[2]]);
    await expect.poll(() => queue.progress('deliveries'), PATIENTLY).toEqual({ published, finished });
    await consumer.ack([messages[1], ...messages.slice(3)]);
    await emptied(queue, 'deliveries');
    expect(await queue.progress('deliveries')).toEqual({ published, finished: published });
  });

  it('refuses a message that no consumer could get', async () => {
    const queue = await open({ SOJOURN_PARTITIONS: '4' });
    await expect(queue.publish('inputs', numbered(1, 4))).rejects.toThrow(RangeError);
    await expect(queue.publish('polls', numbered(1, 1))).rejects.toThrow(RangeError);
    const body = 'é'.repeat(MAX_BODY_BYTES / 2 + 1);
    await expect(queue.publish('polls', [{ partition: 0, body }])).rejects.toThrow(RangeError);
  });

  it('wakes a waiting consumer for a message from another process, and ends a wait on abort', async () => {
    const [queue, other] = await Promise.all([open(), open()]);
    const consumer = await queue.consume('polls');
    expect(await takeBriefly(consumer)).toEqual([]);
    const waiting = takeExactly(consumer, 1);
    await other.publish('polls', numbered(1));
    expect(bodiesOf(await waiting)).toEqual(['0']);
  });

  it('hides taken messages from other consumers until they are released', async () => {
    const queue = await open();
    const [first, second] = [await queue.consume('polls'), await queue.consume('polls')];
    await queue.publish('polls', numbered(3));
    const [done] = await takeExactly(first, 2);
    expect(bodiesOf(await takeExactly(second, 1))).toEqual(['2']);
    expect(await takeBriefly(second)).toEqual([]);
    await first.ack([done]);
    await first.close();
    expect(bodiesOf(await takeExactly(second, 1))).toEqual(['1']);
    expect(await takeBriefly(second)).toEqual([]);
  });

  it('hands on a message whose lease ran out, but not one that is being renewed', async () => {
    const queue = await open({}, 2000);
    const [first, second] = [await queue.consume('polls'), await queue.consume('polls')];
    await queue.publish('polls', numbered(2));
    const [renewed] = await takeExactly(first, 2);
    const renewing = setInterval(() => first.extend([renewed]).catch(() => {}), 100);
    onTestFinished(() => clearInterval(renewing));
    const expired = await takeExactly(second, 1);
    await second.ack(expired);
    expect(bodiesOf([...expired, ...(await takeBriefly(second, 1200))])).toEqual(['1']);
  });

  it('never gives eight processes the same message while its lease holds', async () => {
    const options = { env: { ...process.env, ...env }, execArgv: ['--import', './scripts/typescript.js'] };
    const children = Array.from({ length: 8 }, () => fork(new URL('claimer.ts', import.meta.url), options));
    onTestFinished(() => void children.map((child) => child.kill('SIGKILL')));
    const claims = children.map((child) => {
      const bodies = [];
      child.on('message', (batch) => bodies.push(...batch));
      return bodies;
    });
    await Promise.all(children.map((child) => once(child, 'message')));
    const queue = await open();
    let published = 0;
    while (published < 2000 || claims.some((bodies) => bodies.length === 0)) {
      await queue.publish('deliveries', numbered(500, 0, published));
      published += 500;
      await expect.poll(() => new Set(claims.flat()).size, PATIENTLY).toBe(published);
    }
    await sleep(300);
    expect(claims.flat()).toHaveLength(published);
  });

  it('reads only its own partitions, each in order, through a backlog larger than it fetches ahead', async () => {
    const queue = await open();
    for (let first = 0; first < 900; first += 300) {
      await queue.publish(
        'inputs',
        [1, 2, 7].flatMap((partition) => numbered(300, partition, first)),
      );
    }
    const consumer = await owning(queue, [1, 7]);
    const taken = [];
    while (taken.length < 1800) {
      const batch = await takeExactly(consumer, 100);
      taken.push(...batch);
      await consumer.ack(batch);
    }
    for (const own of [1, 7]) {
      expect(bodiesOf(taken.filter(({ partition }) => partition === own))).toEqual(bodiesOf(numbered(900)));
    }
    expect(await takeBriefly(consumer)).toEqual([]);
    await expect.poll(async () => (await queue.backlog('inputs')).messages, PATIENTLY).toBe(900);
  });

  it('bounds a batch of large messages', async () => {
    const queue = await open();
    const large = Array.from({ length: 12 }, (_, i) => ({ partition: 0, body: `${i}`.padEnd(MAX_BODY_BYTES) }));
    await Promise.all([queue.publish('inputs', large), queue.publish('polls', large)]);
    for (const consumer of [await owning(queue, [0]), await queue.consume('polls')]) {
      const batch = await consumer.take(100, AbortSignal.timeout(PATIENTLY.timeout));
      expect(batch.length).toBeLessThanOrEqual(8);
      const all = [...batch, ...(await takeExactly(consumer, 12 - batch.length))];
      expect(all.map(({ body }) => body.trim())).toEqual(bodiesOf(numbered(12)));
    }
  });

  it('gains and loses partitions while a take is waiting', async () => {
    const queue = await open();
    const consumer = await owning(queue, [1]);
    await queue.publish('inputs', numbered(1, 2));
    const waiting = takeExactly(consumer, 1);
    await consumer.assign([2]);
    await queue.publish('inputs', numbered(1, 1));
    expect(await waiting).toMatchObject([{ partition: 2 }]);
    await consumer.assign([2, 3]);
    expect(await takeBriefly(consumer)).toEqual([]);
  });

  it("gives a new owner its predecessor's unacked messages first, without waiting for a lease", async () => {
    const [dying, queue] = [await open(), await open()];
    await queue.publish('inputs', numbered(400, 5));
    const old = await owning(dying, [5]);
    await old.ack((await takeExactly(old, 10)).slice(0, 4));
    await dying.close();
    await queue.publish('inputs', numbered(10, 5, 400));
    const heir = await owning(queue, [5]);
    const messages = await takeExactly(heir, 406);
    expect(bodiesOf(messages)).toEqual(bodiesOf(numbered(406, 5, 4)));
    await heir.ack(messages);
    await emptied(queue, 'inputs');
  });

  it('keeps order and loses nothing when an old owner wakes and reads on', async () => {
    const [stale, queue] = [await open(), await open()];
    const old = await owning(stale, [5]);
    await queue.publish('inputs', numbered(1, 5));
    const inFlight = await takeExactly(old, 1);
    const heir = await owning(queue, [5]);
    const seen = await takeExactly(heir, 1);
    await old.ack(inFlight);
    for (let n = 1; n < 30; n++) await queue.publish('inputs', numbered(1, 5, n));
    await takeBriefly(old);
    await old.assign([]);
    await queue.publish('inputs', numbered(1, 5, 30));
    seen.push(...(await takeExactly(heir, 30)));
    expect(bodiesOf(seen)).toEqual(bodiesOf(numbered(31)));
    await heir.ack(seen);
    await emptied(queue, 'inputs');
  });

  it('refuses messages while full, drops none, and takes more once there is room', async () => {
    const queue = await open({ SOJOURN_QUEUE_MAX_MB: '1' });
    const publish = () => queue.publish('polls', [{ partition: 0, body: 'x'.repeat(300_000) }]);
    for (let i = 0; i < 3; i++) await publish();
    await expect(publish()).rejects.toThrow(UnavailableError);
    await expect(publish()).rejects.toThrow('The polls queue is full');
    const consumer = await queue.consume('polls');
    const messages = await takeExactly(consumer, 3);
    expect(messages.map(({ sequence }) => sequence)).toEqual([1, 2, 3]);
    await consumer.ack(messages);
    await vi.waitFor(publish, PATIENTLY);
  });

  it('drops nothing when its limit is lowered below what it holds', async () => {
    await (await open()).publish('polls', Array(5).fill({ partition: 0, body: 'x'.repeat(400_000) }));
    expect((await (await open({ SOJOURN_QUEUE_MAX_MB: '1' })).backlog('polls')).messages).toBe(5);
  });

  it('keeps the partitions it was created with, and its retention until that is set again', async () => {
    const racing = await Promise.all(['8', '9', '10'].map((count) => open({ SOJOURN_PARTITIONS: count })));
    expect(new Set([...racing, await open()].map(({ partitions }) => partitions)).size).toBe(1);
    const hours = async (more) => (await open(more)).log.retentionMs / 3_600_000;
    expect([await hours(), await hours({ SOJOURN_LOG_HOURS: '200' }), await hours()]).toEqual([72, 200, 200]);
    await expect(open({ SOJOURN_PARTITIONS: 'many' })).rejects.toThrow('SOJOURN_PARTITIONS must be a whole number');
  });

  it('reads the log by time, sequence and partition, up to its end at the call', async () => {
    const { log } = await open();
    const read = async (query, onBatch = () => {}) => {
      const entries = [];
      for await (const batch of log.read(query)) {
        entries.push(...batch);
        await onBatch();
      }
      return entries;
    };
    expect(await read({})).toEqual([]);
    await log.append(numbered(1200, 1));
    await sleep(20);
    const fromTime = Date.now();
    await log.append([...numbered(2, 2, 1200), ...numbered(1, 1, 1202)]);
    await log.trim(Date.now());
    expect(bodiesOf(await read({ fromTime }))).toEqual(['1200', '1201', '1202']);
    expect(bodiesOf(await read({ fromTime, fromSequence: 1202 }))).toEqual(['1201', '1202']);
    expect(bodiesOf(await read({ fromSequence: 1200, partition: 1 }))).toEqual(['1199', '1202']);
    expect(bodiesOf(await read({ partition: 2 }))).toEqual(['1200', '1201']);
    for (const query of [{ fromTime: Date.now() + 1000 }, { fromSequence: 5000 }, { partition: 3 }]) {
      expect(await read(query)).toEqual([]);
    }
    expect(bodiesOf(await read({}, () => log.append(numbered(1))))).toEqual(bodiesOf(numbered(1203)));
  });

  it('tells listeners in every process once, until they stop listening', async () => {
    const [queue, other] = [await open(), await open()];
    const heard = { own: [], other: [], elsewhere: [] };
    const stop = queue.listen('places *', (text) => heard.own.push(text));
    other.listen('places *', (text) => heard.other.push(text));
    other.listen('devices', (text) => heard.elsewhere.push(text));
    await queue.announce('places *', 'a');
    stop();
    await queue.announce('places *', 'b');
    await expect.poll(() => heard, PATIENTLY).toEqual({ own: ['a'], other: ['a', 'b'], elsewhere: [] });
  });

  it('is unavailable once closed', async () => {
    const queue = await open();
    await queue.ping();
    await queue.close();
    await expect(queue.ping()).rejects.toThrow(UnavailableError);
    await expect(queue.publish('polls', numbered(1))).rejects.toThrow(UnavailableError);
  });
});
