import type * as Threads from 'node:worker_threads';
import type { connect, Request } from './connection.ts';

/**
 * The body of a database's worker thread. It is started from its own source text, which works alike in tests and in
 * the bundle, so it can use nothing from outside itself.
 */
export function serveDatabase(load: NodeJS.Require, open: typeof connect): void {
  const { parentPort, workerData, receiveMessageOnPort }: typeof Threads = load('node:worker_threads');
  const port = parentPort as Threads.MessagePort;
  const answer = open(load, workerData);

  port.on('message', (first: Request) => {
    const writes: Request[] = [];
    for (let request: Request | undefined = first; request; request = receiveMessageOnPort(port)?.message) {
      if (request.write) writes.push(request);
      else port.postMessage(answer([request], false));
      if (writes.length === 256) break;
    }
    if (writes.length > 0) port.postMessage(answer(writes, true));
  });
}
