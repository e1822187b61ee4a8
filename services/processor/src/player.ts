import { BeyondVicinity } from '@sojourn/core/rules';
import type { TimeRange } from '@sojourn/core/time';
import { readKeptFixes } from '@sojourn/domain/history/fixes';
import { isLogged } from '@sojourn/domain/history/retention';
import type { Platform } from '@sojourn/domain/platform';
import { partitionOf, type QueuedInput } from '@sojourn/domain/tracking/inputs';
import { checkpointEveryMs, type LogRecord } from '@sojourn/domain/tracking/log';
import { needsSettling } from '@sojourn/domain/tracking/settle';
import { type Track, tracks } from '@sojourn/domain/tracking/tables';
import { newTrack } from '@sojourn/domain/tracking/track';
import { ONLY, type User } from '@sojourn/domain/users/tables';
import { newId } from '@sojourn/runtime/tokens';
import type { Write } from '@sojourn/store/port';
import type { Unparsed } from '@sojourn/store/store';
import type { Row } from '@sojourn/store/table';
import type { Listening } from './listening.ts';
import { leaveUnlogged, Recorder } from './recorder.ts';
import { RulesSource } from './rules-source.ts';
import { Turn } from './turn.ts';

export interface Hand {
  user: Row<User>;
  readTrack: Unparsed<Row<Track> | undefined>;
  inputs: QueuedInput[];
}

/** What follows from a turn, once its write has been applied. */
export interface Played {
  /** Where its write stands among the others. Absent if nothing changed. */
  writeIndex: number | undefined;
  records: LogRecord[];
  /** The track, only if its outbox or tail must be written out. */
  unsettled: Row<Track> | undefined;
  erased: TimeRange[];
}

/** Works out turns, and stores nothing. */
export class Player {
  readonly #platform: Platform;
  readonly #listening: Listening;
  readonly #rules: RulesSource;
  /** Marks the tracks whose every change this process knows to be in the log, or on its way there. */
  #writerId = newId();

  constructor(platform: Platform, listening: Listening) {
    this.#platform = platform;
    this.#listening = listening;
    this.#rules = new RulesSource(platform.store);
  }

  /** For when tracks may have been written with no record of it. Each user's next record then has a checkpoint. */
  distrustLog(): void {
    this.#writerId = newId();
  }

  /** Adds the track's write, if it needs one, to `writes`. */
  play(hand: Hand, writes: Write[]): Promise<Played> {
    return this.#play(hand, writes, true).catch((error) =>
      error instanceof BeyondVicinity ? this.#play(hand, writes, false) : Promise.reject(error),
    );
  }

  /** It seldom waits for anything, so one user's parsed track is garbage before the next is made. */
  async #play({ user: userRow, readTrack, inputs }: Hand, writes: Write[], mayUseAtHand: boolean): Promise<Played> {
    const { store, queue } = this.#platform;
    const user = userRow.value;
    const now = Date.now();
    const row = readTrack();
    const track = row?.value ?? newTrack(partitionOf(user.id, queue.partitions));
    const indexedBefore = row && store.indexedOf(tracks, track);
    const atHand = mayUseAtHand ? this.#rules.atHand(userRow, track, inputs, now) : undefined;
    const context = { user, rules: atHand ?? (await this.#rules.load(userRow)), now };
    const writer = { id: this.#writerId, checkpointEveryMs: checkpointEveryMs(queue.log) };
    const recorder = isLogged(this.#platform, user) ? new Recorder(track, context, writer) : undefined;
    const turn = new Turn(track, context, recorder);
    const steps = turn.take(inputs, this.#listening);
    for (let wanted = steps.next(); !wanted.done; ) {
      wanted = steps.next(await readKeptFixes(store, user, wanted.value, track.tail));
    }

    const played: Played = { writeIndex: undefined, records: [], unsettled: undefined, erased: turn.erased };
    let version = row?.version;
    if (this.#rules.noteVicinity(userRow, track, context.rules, now) || turn.changed) {
      played.records = recorder ? recorder.finish() : leaveUnlogged(track);
      const change = { owner: user.id, id: ONLY, expect: version ?? ('absent' as const), value: track };
      const write = store.stage(tracks, change, indexedBefore);
      played.writeIndex = writes.push(write) - 1;
      version = write.version;
    }
    if (version !== undefined && needsSettling(track, now)) {
      played.unsettled = { owner: user.id, id: ONLY, version, value: track };
    }
    return played;
  }
}
