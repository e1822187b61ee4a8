import type * as Threads from 'node:worker_threads';
import { Worker } from 'node:worker_threads';
import { type Answer, type ConnectionSettings, connect, type Request } from './connection.ts';

/**
 * Ending a thread in the middle of a call to the driver aborts the whole process. So the thread holds this lock for
 * each call, and whoever ends it takes the lock first, for good. It is 1 while held.
 */
type Lock = Int32Array;

const runningLocks = new Set<Lock>();

/**
 * The body of a database's worker thread. It is started from its own source text, which works alike in tests and in
 * the bundle, so it can use nothing from outside itself.
 */
function serveDatabase(load: NodeJS.Require, open: typeof connect): void {
  const { parentPort, workerData, receiveMessageOnPort }: typeof Threads = load('node:worker_threads');
  const { settings, lock }: { settings: ConnectionSettings; lock: Lock } = workerData;
  const port = parentPort as Threads.MessagePort;
  let answer: Answer | undefined;

  function serve(first: Request): void {
    answer ??= open(load, settings);
    const writes: Request[] = [];
    for (let request: Request | undefined = first; request; request = receiveMessageOnPort(port)?.message) {
      if (request.write) writes.push(request);
      else port.postMessage(answer([request], false));
      if (writes.length === 256) break;
    }
    if (writes.length > 0) port.postMessage(answer(writes, true));
  }

  port.on('message', (first: Request) => {
    if (Atomics.exchange(lock, 0, 1) === 1) return;
    try {
      serve(first);
    } finally {
      Atomics.store(lock, 0, 0);
      Atomics.notify(lock, 0);
    }
  });
}

function takeForGood(lock: Lock): void {
  if (!runningLocks.delete(lock)) return;
  while (Atomics.exchange(lock, 0, 1) === 1) Atomics.wait(lock, 0, 1);
}

process.on('exit', () => runningLocks.forEach(takeForGood));

/** The worker takes a `Request` at a time, and posts lists of `Reply`. */
export function startThread(settings: ConnectionSettings): { worker: Worker; end: () => Promise<unknown> } {
  const lock = new Int32Array(new SharedArrayBuffer(4));
  runningLocks.add(lock);
  const options = { eval: true, workerData: { settings, lock }, execArgv: [] };
  const worker = new Worker(`(${serveDatabase})(require, ${connect})`, options);
  return {
    worker,
    end() {
      takeForGood(lock);
      return worker.terminate();
    },
  };
}
