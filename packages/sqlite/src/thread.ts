import type * as Threads from 'node:worker_threads';
import { MessageChannel, Worker } from 'node:worker_threads';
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
  let answer: Answer | undefined;

  function serve(port: Threads.MessagePort, first: Request): void {
    answer ??= open(load, settings);
    const writes: Request[] = [];
    for (let request: Request | undefined = first; request; request = receiveMessageOnPort(port)?.message) {
      if (request.write) writes.push(request);
      else port.postMessage(answer([request], false));
      if (writes.length === 256) break;
    }
    if (writes.length > 0) port.postMessage(answer(writes, true));
  }

  // The parent sends one port for each thread that uses the file.
  parentPort?.on('message', (port: Threads.MessagePort) =>
    port.on('message', (first: Request) => {
      if (Atomics.exchange(lock, 0, 1) === 1) return;
      try {
        serve(port, first);
      } finally {
        Atomics.store(lock, 0, 0);
        Atomics.notify(lock, 0);
      }
    }),
  );
}

function takeForGood(lock: Lock): void {
  if (!runningLocks.delete(lock)) return;
  while (Atomics.exchange(lock, 0, 1) === 1) Atomics.wait(lock, 0, 1);
}

process.on('exit', () => runningLocks.forEach(takeForGood));

/** The way to a file's thread. Its port takes a `Request` at a time, and gives lists of `Reply`. */
export interface Link {
  port: Threads.MessagePort;
  /** The thread is another's, which also looks after the file. */
  isBorrowed: boolean;
  end(): Promise<unknown>;
}

const running = new Set<{ path: string; newPort(): Threads.MessagePort }>();
let borrowed = new Map<string, Threads.MessagePort>();

/**
 * A port to each open file, for another thread to pass to `borrowConnections`. With connections of its own, each thread
 * would sleep on the other's locks, and lose its cache at the other's commits.
 */
export function lendConnections(): Map<string, Threads.MessagePort> {
  const ports = new Map<string, Threads.MessagePort>();
  for (const { path, newPort } of running) if (!ports.has(path)) ports.set(path, newPort());
  return ports;
}

export function borrowConnections(ports: Map<string, Threads.MessagePort>): void {
  borrowed = ports;
}

/** The first to open a file that was lent to this thread borrows it. Anyone else starts a thread. */
export function linkTo(settings: ConnectionSettings, onError: (error: Error) => void): Link {
  const lent = borrowed.get(settings.path);
  if (lent && borrowed.delete(settings.path)) {
    lent.on('close', () => onError(new Error('its thread has ended')));
    return { port: lent, isBorrowed: true, end: async () => lent.close() };
  }
  const lock = new Int32Array(new SharedArrayBuffer(4));
  runningLocks.add(lock);
  const options = { eval: true, workerData: { settings, lock }, execArgv: [] };
  const worker = new Worker(`(${serveDatabase})(require, ${connect})`, options).on('error', onError);
  const thread = {
    path: settings.path,
    newPort(): Threads.MessagePort {
      const { port1, port2 } = new MessageChannel();
      worker.postMessage(port1, [port1]);
      return port2;
    },
  };
  running.add(thread);
  return {
    port: thread.newPort(),
    isBorrowed: false,
    end() {
      running.delete(thread);
      takeForGood(lock);
      return worker.terminate();
    },
  };
}
