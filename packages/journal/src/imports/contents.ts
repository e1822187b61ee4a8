import type { PlaceDraft } from '@sojourn/core/geo';
import { countCorners } from '@sojourn/places';
import { InputError } from '@sojourn/runtime/errors';
import { FixSorter } from '@sojourn/sources/files/fix-sorter';
import type { FileBatch, ReadOptions } from '@sojourn/sources/files/read';
import { StatedVisits } from './stated-visits.ts';
import type { Skipped } from './tables.ts';

/** A file's places are kept in memory. This is four times an account's limit, so a user can pick from a larger file. */
const MOST_CORNERS = 1_000_000;

export interface FileToImport {
  read(options: ReadOptions): AsyncIterable<FileBatch>;
  /** For messages. */
  name: string;
  options: ReadOptions;
}

export interface Contents {
  /** In order of time. Whoever holds the contents closes it. */
  fixes: FixSorter;
  stated: StatedVisits;
  drafts: PlaceDraft[];
  skipped: Skipped[];
}

export function noteSkip(skipped: Skipped[], skip: Omit<Skipped, 'count'>, count = 1): void {
  const known = skipped.find(({ what, reason }) => what === skip.what && reason === skip.reason);
  if (known) known.count += count;
  else if (count > 0) skipped.push({ ...skip, count });
}

/** Reads a whole file, so that a fault anywhere in it shows before anything is stored. `onRead` may throw, to stop. */
export async function readContents(
  { read, name, options }: FileToImport,
  now: number,
  onRead?: (share: number, fixes: number) => void,
): Promise<Contents> {
  const contents: Contents = { fixes: new FixSorter(), stated: new StatedVisits(now), drafts: [], skipped: [] };
  let future = 0;
  let futureCheckins = 0;
  let corners = 0;
  try {
    for await (const batch of read({ ...options, skipBadPlaces: true, readsVisits: true })) {
      for (const fix of batch.fixes) {
        // When another server happened to receive a fix has no bearing on where the person was.
        fix.received = undefined;
        contents.stated.note(fix);
        if (fix.time > now) future++;
        else contents.fixes.add(fix);
      }
      const past = batch.checkins.filter(({ time }) => time <= now);
      futureCheckins += batch.checkins.length - past.length;
      for (const checkin of past) contents.stated.checkins.push(checkin);
      corners += countCorners(batch.places);
      if (corners > MOST_CORNERS) {
        throw new InputError(
          `${name}: its polygons have over ${MOST_CORNERS.toLocaleString('en')} corners. Split or simplify it.`,
        );
      }
      for (const draft of batch.places) contents.drafts.push(draft);
      contents.skipped = batch.skipped.map((skip) => ({ what: 'records', ...skip }));
      onRead?.(batch.totalBytes > 0 ? batch.bytesRead / batch.totalBytes : 0, contents.fixes.count);
    }
  } catch (error) {
    contents.fixes.close();
    throw error;
  }
  noteSkip(contents.skipped, { what: 'fixes', reason: 'dated in the future' }, future);
  noteSkip(contents.skipped, { what: 'visits', reason: 'dated in the future' }, futureCheckins);
  return contents;
}

/** For a file that yields nothing of what was wanted. */
export function nothingUsable(name: string, wanted: string, skipped: Skipped[]): string {
  const reasons = skipped.map(({ count, reason }) => ` Skipped ${count.toLocaleString('en')}: ${reason}.`);
  return `${name}: it holds no usable ${wanted}.${reasons.join('')}`;
}
