import { readSync } from 'node:fs';
import type { Position } from '@sojourn/core/geo';
import { type ListedVenue, readVenues, type Skip, type VenueReadOptions } from '@sojourn/sources/venues/read';
import type { ScratchDatabase } from '@sojourn/sqlite/scratch';
import type { Bounds } from './bounds.ts';

const CHUNK_BYTES = 256 * 1024;

/** A file that is being read, and where its venues go. */
export interface Reading extends VenueReadOptions {
  fd: number;
  size: number;
  scratch: ScratchDatabase;
  take(venue: ListedVenue): void;
  /** Says how much is read, from 0 to 1. It throws once the load is to stop. */
  reach(share: number): Promise<void>;
}

export interface FileFacts {
  skipped: Skip[];
  credit?: string;
  /** An OpenStreetMap extract lists every venue that it `covers`, so one that it lacks there has closed. */
  extract?: { extent: Bounds; covers(position: Position): boolean };
}

/** Shorter than `length` at the end of the file. */
export function bytesAt(fd: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(fd, bytes, 0, length, position));
}

export async function readTextFile(reading: Reading): Promise<FileFacts> {
  const { fd, size, encoding, asFields, take, reach } = reading;
  async function* chunks(): AsyncGenerator<Buffer> {
    for (let at = 0; at < size; at += CHUNK_BYTES) {
      await reach(at / size);
      yield bytesAt(fd, at, CHUNK_BYTES);
    }
  }
  return { skipped: await readVenues(chunks(), { encoding, asFields }, take) };
}
