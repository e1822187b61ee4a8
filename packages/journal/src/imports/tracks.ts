import { isOffRecord, type KeptFix, makeRules } from '@sojourn/core/detection';
import { END_OF_TIME, HOUR, SECOND } from '@sojourn/core/time';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import {
  addToRuns,
  type FixRun,
  keptFixBatches,
  keptPart,
  type PrivacyMask,
  secondOf,
  storeRun,
} from '@sojourn/tracking';
import { ALREADY_THERE, type Import, NO_HISTORY, OFF_RECORD, type Write, write } from './writes.ts';

const FIXES_AT_ONCE = 4000;
/** History has a row for each hour. */
const HOURS_AT_ONCE = 200;
const TOO_OLD = 'older than the history that you keep';

/** Adds a file's fixes, given in order of time, to the user's history. */
export class TrackWriter {
  readonly #import: Import;
  readonly #mask: (fix: KeptFix) => KeptFix;
  #waiting: KeptFix[] = [];
  #hours = 0;

  constructor(target: Import, mask: PrivacyMask) {
    this.#import = target;
    this.#mask = mask.forFixes();
  }

  async add(fixes: KeptFix[]): Promise<void> {
    for (const fix of await mapInSlices(this.#import.userId, fixes, this.#mask)) {
      const last = this.#waiting.at(-1);
      if (last && Math.floor(last.time / HOUR) < Math.floor(fix.time / HOUR)) this.#hours++;
      const isFull = this.#waiting.length >= FIXES_AT_ONCE || this.#hours >= HOURS_AT_ONCE;
      // The rest of a second would pass for repeats of its start.
      if (isFull && last && secondOf(last) < secondOf(fix)) await this.flush();
      this.#waiting.push(fix);
    }
  }

  async flush(): Promise<void> {
    const fixes = this.#waiting;
    this.#waiting = [];
    this.#hours = 0;
    if (fixes.length > 0) await write(this.#import, (step) => this.#store(step, fixes));
  }

  async #store({ transaction, importId, user, erased, now, count, skip }: Write, fixes: KeptFix[]): Promise<void> {
    const pauses = makeRules([], user.pauses);
    const onRecord = fixes.filter(({ time }) => !isOffRecord({ erased }, pauses, time));
    skip('fixes', OFF_RECORD, fixes.length - onRecord.length);
    const keptFrom = keptPart({ from: 0, to: END_OF_TIME }, user, now).from;
    const recent = onRecord.filter(({ time }) => time >= keptFrom);
    skip('fixes', user.historyDays === 0 ? NO_HISTORY : TOO_OLD, onRecord.length - recent.length);
    const [first, last] = [recent[0], recent.at(-1)];
    if (!first || !last) return;
    const known = new Set<number>();
    const wanted = new Set(recent.map(secondOf));
    const range = { from: secondOf(first) * SECOND, to: (secondOf(last) + 1) * SECOND };
    for await (const batch of keptFixBatches(this.#import, user, range)) {
      for (const second of batch.map(secondOf)) if (wanted.has(second)) known.add(second);
    }
    const unknown = recent.filter((fix) => !known.has(secondOf(fix)));
    skip('fixes', ALREADY_THERE, recent.length - unknown.length);
    const fresh = new Map(await mapInSlices(user.id, unknown, (fix) => [`${fix.time} ${fix.device}`, fix] as const));
    const runs: FixRun[] = [];
    await mapInSlices(user.id, fresh.values(), (fix) => addToRuns(runs, fix));
    await Promise.all(await mapInSlices(user.id, runs, (run) => storeRun(transaction, user, run, importId)));
    count('fixesKept', fresh.size);
  }
}
