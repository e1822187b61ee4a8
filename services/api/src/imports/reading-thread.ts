import { on } from 'node:events';
import type { FileHandle } from 'node:fs/promises';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { InputError } from '@sojourn/runtime/errors';
import { type FileBatch, type ReadOptions, readFile } from '@sojourn/sources/files/read';

export interface ReadingJob {
  source: FileHandle;
  options: ReadOptions;
  name: string;
}

export type ReadingReply = FileBatch | { refusal: string; field: string | undefined } | 'end';

/** The main thread deserialises each reply in one step, so a reply holds at most about this many fixes or corners. */
const POINTS_A_REPLY = 5000;
const CHECKINS_A_REPLY = 1000;

function* piecesOf({ fixes, checkins, places, ...rest }: FileBatch): Generator<FileBatch> {
  const totals = { ...rest, checkins: [] };
  for (let at = 0; at < checkins.length; at += CHECKINS_A_REPLY) {
    yield { ...totals, fixes: [], places: [], checkins: checkins.slice(at, at + CHECKINS_A_REPLY) };
  }
  let [from, points] = [0, 0];
  for (const [at, { polygon }] of places.entries()) {
    points += polygon?.flat().length ?? 1;
    if (points < POINTS_A_REPLY) continue;
    yield { ...totals, fixes: [], places: places.slice(from, at + 1) };
    [from, points] = [at + 1, 0];
  }
  yield { ...totals, fixes: fixes.slice(0, POINTS_A_REPLY), places: places.slice(from) };
  for (let at = POINTS_A_REPLY; at < fixes.length; at += POINTS_A_REPLY) {
    yield { ...totals, fixes: fixes.slice(at, at + POINTS_A_REPLY), places: [] };
  }
}

async function* repliesTo({ source, options, name }: ReadingJob): AsyncGenerator<ReadingReply, void> {
  try {
    for await (const batch of readFile(source, options, name)) yield* piecesOf(batch);
    yield 'end';
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    yield { refusal: error.message, field: error.field };
  }
}

const port = parentPort as MessagePort;
const replies = repliesTo(workerData);
for await (const [request] of on(port, 'message')) {
  if (request === 'stop') break;
  port.postMessage((await replies.next()).value);
}
await replies.return();
