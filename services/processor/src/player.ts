import { ONLY, type User } from '@sojourn/accounts/users/tables';
import { newTrack } from '@sojourn/checkins/absorb';
import { readRerunHistory } from '@sojourn/checkins/rerun-history';
import { type Dealt, Turn } from '@sojourn/checkins/turn';
import type { History } from '@sojourn/core/detection/late';
import { type QuietZone, quietZone } from '@sojourn/core/detection/quiet-zone';
import { BeyondVicinity } from '@sojourn/core/detection/rules';
import type { Position } from '@sojourn/core/geo/fix';
import type { TimeRange } from '@sojourn/core/time/time';
import type { Platform } from '@sojourn/operations/open';
import { isLogged } from '@sojourn/privacy/retention';
import { nextSlice } from '@sojourn/runtime/time-slices';
import { newId } from '@sojourn/runtime/tokens';
import type { Write } from '@sojourn/store/port';
import type { Change, Unparsed } from '@sojourn/store/store';
import type { Row } from '@sojourn/store/table';
import type { Listening } from '@sojourn/tracking/collector-uptime';
import type { FixChunk } from '@sojourn/tracking/history/tables';
import { Recorder } from '@sojourn/tracking/log/recorder';
import { breakLogChain, checkpointEveryMs } from '@sojourn/tracking/log/records';
import { type SealedRecord, sealRecords } from '@sojourn/tracking/log/sealing';
import { partitionOf } from '@sojourn/tracking/partitions';
import { takeDueTail } from '@sojourn/tracking/settle';
import { type Track, tracks } from '@sojourn/tracking/tables';
import { RulesSource } from './rules-source.ts';

/** The most of the processor's time that a turn in a batch may take, as every other user waits for the batch. */
const BATCH_TURN_MS = 15;

export interface Hand extends Dealt {
  user: Row<User>;
  readTrack: Unparsed<Row<Track> | undefined>;
  /** Says whether it has held all the inputs, which then need no turn. */
  hold: ((zone: QuietZone) => boolean) | undefined;
  /** Whether a turn that proves slow is given up, to be taken outside the batch. */
  mayDefer: boolean;
}

/** The chunks must be stored first, as the tracks no longer hold their fixes. */
export interface Writes {
  chunks: Change<FixChunk>[];
  tracks: Write[];
}

/** What a turn leaves to do in other tables. */
export interface Untidy extends Dealt {
  user: User;
  /** The track, only if its outbox must be written out. */
  unsettled: Row<Track> | undefined;
  erased: TimeRange[];
}

/** What follows from a turn, once its write has been applied. It is small, as it outlives the wait for that. */
export interface Played {
  /** Where its write stands among the others. Absent if nothing changed. */
  writeIndex: number | undefined;
  records: SealedRecord[];
  /** Where the user's next fixes may be held back. */
  zone: QuietZone | undefined;
  untidy: Untidy | undefined;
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

  /** Adds what must be stored, if anything, to `writes`. */
  play(hand: Hand, writes: Writes): Promise<Played | 'held' | 'too-slow'> {
    return this.#play(hand, writes, true).catch((error) =>
      error instanceof BeyondVicinity ? this.#play(hand, writes, false) : Promise.reject(error),
    );
  }

  /** It seldom waits for anything, so one user's parsed track is garbage before the next is made. */
  async #play(
    { user: userRow, readTrack, held, inputs, hold, mayDefer }: Hand,
    writes: Writes,
    mayUseAtHand: boolean,
  ): Promise<Played | 'held' | 'too-slow'> {
    const { store, queue } = this.#platform;
    const user = userRow.value;
    const now = Date.now();
    const row = readTrack();
    const track = row?.value ?? newTrack(partitionOf(user.id, queue.partitions));
    const indexedBefore = row && store.indexedOf(tracks, track);
    const atHand = mayUseAtHand ? this.#rules.atHand(userRow, track, { held, inputs }, now) : undefined;
    const context = { user, rules: atHand ?? (await this.#rules.load(userRow)), now };
    const logged = isLogged(this.#platform, user);
    // Held fixes outlive an erasure by minutes, so they are only of those whose fixes the log keeps anyway.
    const zoneNow = (seenAt?: Position): QuietZone | undefined =>
      logged && !user.suspended ? quietZone(track.state, context.rules, seenAt) : undefined;
    const zoneBefore = hold && zoneNow();
    if (zoneBefore && hold(zoneBefore)) return 'held';

    const writer = { id: this.#writerId, checkpointEveryMs: checkpointEveryMs(queue.log) };
    const recorder = logged ? new Recorder(track, context, writer) : undefined;
    const turn = new Turn(track, context, recorder);
    const steps = turn.take({ held, inputs }, this.#listening);
    let history: History | undefined;
    for (let spentMs = 0; ; ) {
      const resumedAt = performance.now();
      const { done, value: range } = steps.next(history);
      if (done) break;
      spentMs += performance.now() - resumedAt;
      if (mayDefer && (range || spentMs > BATCH_TURN_MS)) return 'too-slow';
      history = range && (await readRerunHistory(store, context, track, range));
      await nextSlice(`${user.id} fixes`);
    }

    const zone = zoneNow(turn.lastSeenAt);
    const played: Played = { writeIndex: undefined, records: [], zone, untidy: undefined };
    let version = row?.version;
    const chunks = takeDueTail(track, user, now);
    if (this.#rules.noteVicinity(userRow, track, context.rules, now) || turn.changed || chunks) {
      if (recorder) played.records = sealRecords(track, recorder.finish());
      else breakLogChain(track);
      const change = { owner: user.id, id: ONLY, expect: version ?? ('absent' as const), value: track };
      const write = store.stage(tracks, change, indexedBefore);
      if (chunks) writes.chunks.push(...chunks);
      played.writeIndex = writes.tracks.push(write) - 1;
      version = write.version;
    }
    const { erased } = turn;
    const unsettled =
      version !== undefined && track.outbox ? { owner: user.id, id: ONLY, version, value: track } : undefined;
    if (unsettled || erased.length > 0) played.untidy = { user, held, inputs, unsettled, erased };
    return played;
  }
}
