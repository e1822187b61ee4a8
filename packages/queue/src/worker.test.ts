import { UnavailableError } from '@sojourn/runtime/errors';
import { createLog } from '@sojourn/runtime/log';
import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { createEmbedded } from '../../../test/support/backends.ts';
import { bodiesOf, numbered, openForTest, PATIENTLY } from '../test/support.ts';
import { startWorker } from './worker.ts';

let queue;
let consumer;

beforeEach(async () => {
  const { env, dispose } = await createEmbedded();
  onTestFinished(dispose);
  queue = await openForTest(env);
  consumer = await queue.consume('polls');
});

function start(options) {
  const worker = startWorker({
    name: 'test',
    consumer,
    log: createLog('silent'),
    maxBatch: 3,
    deadLetter: vi.fn(),
    ...options,
  });
  onTestFinished(() => worker.stop());
  return worker;
}

/** A handler whose calls finish only when told to. */
function heldHandler() {
  const calls = [];
  return { calls, handle: (messages) => new Promise((finish) => calls.push({ bodies: bodiesOf(messages), finish })) };
}

const queued = async () => (await queue.backlog('polls')).messages;
const until = (read) => expect.poll(read, PATIENTLY);
const batchesOf = (handle) => handle.mock.calls.map(([messages]) => bodiesOf(messages).join(''));

it('acks a batch only once it is handled, and finishes it before stopping', async () => {
  const { calls, handle } = heldHandler();
  await queue.publish('polls', numbered(4));
  const worker = start({ handle });
  await until(() => calls.length).toBe(1);
  const stopped = vi.fn();
  const stopping = worker.stop().then(stopped);
  expect(await queued()).toBe(4);
  expect(stopped).not.toHaveBeenCalled();
  calls[0].finish();
  await stopping;
  expect([calls.length, await queued()]).toEqual([1, 1]);
});

it('waits out an outage on the same batch, and holds it against no message', async () => {
  const [handle, deadLetter] = [vi.fn(), vi.fn()];
  for (let i = 0; i < 5; i++) handle.mockRejectedValueOnce(new UnavailableError('down'));
  await queue.publish('polls', numbered(4));
  start({ handle, deadLetter });
  await until(queued).toBe(0);
  expect(batchesOf(handle)).toEqual([...Array(6).fill('012'), '3']);
  expect(deadLetter).not.toHaveBeenCalled();
});

it('buries only the message that keeps failing, with its error', async () => {
  const poison = new Error('poison');
  const handle = vi.fn(async (messages) => {
    if (bodiesOf(messages).includes('1')) throw poison;
  });
  const deadLetter = vi.fn().mockRejectedValueOnce(new UnavailableError('down'));
  await queue.publish('polls', numbered(4));
  start({ handle, deadLetter });
  await until(queued).toBe(0);
  expect(batchesOf(handle)).toEqual(['012', '0', '1', '1', '1', '2', '3']);
  expect(deadLetter.mock.calls).toMatchObject(Array(2).fill([{ body: '1' }, poison]));
});

it('keeps a message that can be neither handled nor buried, and goes on', async () => {
  const handle = vi.fn(async ([{ body }]) => {
    if (body === '0') throw new Error('poison');
  });
  await queue.publish('polls', numbered(2));
  const worker = start({ handle, deadLetter: () => Promise.reject(new Error('too large')) });
  await until(() => batchesOf(handle)).toContain('1');
  await worker.stop();
  expect(await queued()).toBe(1);
});

it('carries on after a failed take, and repeats a failed ack without handling again', async () => {
  const handle = vi.fn();
  vi.spyOn(consumer, 'take').mockRejectedValueOnce(new UnavailableError('down'));
  vi.spyOn(consumer, 'ack').mockRejectedValueOnce(new UnavailableError('down'));
  await queue.publish('polls', numbered(1));
  start({ handle });
  await until(queued).toBe(0);
  expect(handle).toHaveBeenCalledOnce();
});

it('stops during an outage, and releases its batch', async () => {
  const handle = vi.fn().mockRejectedValue(new UnavailableError('down'));
  const close = vi.spyOn(consumer, 'close');
  await queue.publish('polls', numbered(2));
  const worker = start({ handle });
  await until(() => handle.mock.calls.length).toBeGreaterThan(1);
  await worker.stop();
  expect(close).toHaveBeenCalledOnce();
  expect(await queued()).toBe(2);
});

it('renews the lease on long work, and gives up stopping on work that never ends', async () => {
  const { calls, handle } = heldHandler();
  const extend = vi.spyOn(consumer, 'extend');
  await queue.publish('polls', numbered(1));
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const worker = start({ handle });
  while (calls.length === 0) await queue.ping();
  const stopping = worker.stop();
  await vi.advanceTimersByTimeAsync(30_000);
  await stopping;
  expect(extend).toHaveBeenCalledWith([expect.objectContaining({ body: '0' })]);
  expect(await queued()).toBe(1);
});

it('has as many batches in hand as its concurrency, so that a slow one delays no other', async () => {
  const { calls, handle } = heldHandler();
  await queue.publish('polls', numbered(3));
  start({ handle, maxBatch: 1, concurrency: 2 });
  await until(() => calls.length).toBe(2);
  await queued();
  expect(calls).toHaveLength(2);
  calls[1].finish();
  await until(() => calls.length).toBe(3);
  for (const { finish } of calls) finish();
  await until(queued).toBe(0);
});

it('runs a task while idle, or after the batch in hand is acked and before the next', async () => {
  const { calls, handle } = heldHandler();
  const worker = start({ handle });
  await expect(worker.whileIdle(() => Promise.reject(new Error('failed')))).rejects.toThrow('failed');
  await queue.publish('polls', numbered(4));
  await until(() => calls.length).toBe(1);
  const seen = worker.whileIdle(async () => [await queued(), calls.length]);
  await queued();
  calls[0].finish();
  expect(await seen).toEqual([1, 1]);
  await until(() => calls.length).toBe(2);
  calls[1].finish();
});
