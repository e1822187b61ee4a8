import { once } from 'node:events';
import type { FileHandle } from 'node:fs/promises';
import { Worker } from 'node:worker_threads';
import { InputError } from '@sojourn/runtime/errors';
import type { FileBatch, ReadOptions } from '@sojourn/sources/files/read';
import type { ReadingJob, ReadingReply } from './reading-thread.ts';

/** The command's build puts the thread's bundle beside the one that holds this code. */
const THREAD = new URL('reading-thread.js', import.meta.url);

/** As `readFile`, on a thread of its own: one record can take seconds to parse, and nobody else may wait for that. */
export async function* readOnThread(source: FileHandle, options: ReadOptions, name: string): AsyncGenerator<FileBatch> {
  const workerData: ReadingJob = { source, options, name };
  const worker = new Worker(THREAD, { workerData, transferList: [source], execArgv: [] });
  const exited = new Promise((resolve) => worker.once('exit', resolve));
  // While a reply is awaited, `once` throws the fault. Any other comes after the last reply, and must not end the process.
  worker.on('error', () => {});
  try {
    for (;;) {
      worker.postMessage('next');
      const [reply] = (await once(worker, 'message')) as [ReadingReply];
      if (reply === 'end') return;
      if ('refusal' in reply) throw new InputError(reply.refusal, { field: reply.field });
      yield reply;
    }
  } finally {
    worker.postMessage('stop');
    await exited;
  }
}
