import { SECOND } from '@sojourn/core/time';
import { type FileBatch, type FileKind, readFile, type Skip } from '@sojourn/sources/files/read';
import type { FileOptions } from './options.ts';

const CLEAR_LINE = '\r\x1b[K';

export function counted(count: number, one: string, many: string): string {
  return `${count.toLocaleString('en')} ${count === 1 ? one : many}`;
}

/** Reads a file, telling standard error what was skipped and, on a terminal, how far a long read has come. */
export async function* readAndReport(path: string, options: FileOptions, kind?: FileKind): AsyncGenerator<FileBatch> {
  const { timeZone, dateOrder, encoding } = options;
  const started = performance.now();
  let shownAt = started;
  let skipped: Skip[] = [];
  try {
    for await (const batch of readFile(path, { timeZone, dateOrder, encoding, kind })) {
      skipped = batch.skipped;
      if (process.stderr.isTTY && batch.totalBytes > 0 && performance.now() - shownAt > SECOND) {
        shownAt = performance.now();
        process.stderr.write(`${CLEAR_LINE}${path}: ${Math.floor((100 * batch.bytesRead) / batch.totalBytes)}%\r`);
      }
      yield batch;
    }
  } finally {
    if (shownAt > started) process.stderr.write(CLEAR_LINE);
  }
  for (const { reason, count, first } of skipped) {
    console.error(
      `${path}: skipped ${count.toLocaleString('en')} (${count > 1 ? 'first at ' : ''}${first}): ${reason}`,
    );
  }
}
