import { setImmediate } from 'node:timers/promises';
import { ONLY, type User, users } from '@sojourn/accounts/users/tables';
import type { Dealt } from '@sojourn/checkins/turn';
import type { Platform } from '@sojourn/operations/open';
import { eraseStored } from '@sojourn/privacy/erasure';
import type { Message } from '@sojourn/queue/port';
import type { Remainder } from '@sojourn/queue/worker';
import { chunksOf } from '@sojourn/runtime/collections';
import { UnavailableError } from '@sojourn/runtime/errors';
import { counter, secondsHistogram } from '@sojourn/runtime/metrics';
import type { Listening } from '@sojourn/tracking/collector-uptime';
import { bury } from '@sojourn/tracking/dead-letters/store';
import { packFix } from '@sojourn/tracking/history/packed-fix';
import { fixChunks } from '@sojourn/tracking/history/tables';
import type { QueuedInput } from '@sojourn/tracking/inputs';
import { logMessages, type SealedRecord } from '@sojourn/tracking/log/sealing';
import { partitionOf } from '@sojourn/tracking/partitions';
import { settleTrack } from '@sojourn/tracking/settle';
import { tracks } from '@sojourn/tracking/tables';
import { Backlogs } from './backlogs.ts';
import type { Held, Holding } from './holding.ts';
import { type Played, Player, type Untidy, type Writes } from './player.ts';
import { allFinished, awaitedLater } from './promises.ts';

/** Bounds how far one write can grow a track's tail and outbox, and so a row and a log record. */
const MOST_INPUTS_A_TURN = 2000;
const MOST_RACES_LOST = 20;
/** Working out a slice holds up the event loop, for about 10 ms. */
const USERS_A_SLICE = 200;
const SLICES_AT_ONCE = 6;

const processed = counter('inputs_processed_total', 'Fixes and wake-ups that the processor has finished with.');
const queueDelay = secondsHistogram('input_delay_seconds', 'How long the oldest message of each batch waited.');

/** One user's part of a batch. */
interface Share {
  userId: string;
  /** Their held fixes come before these. */
  own: QueuedInput[];
  /** Taken out of `own`, to be deferred once the held fixes have had their turn. */
  deferred?: QueuedInput[];
  /** How many inputs there are with those, and how many are finished with. */
  total: number;
  done: number;
  racesLost: number;
}

type Slice = [userId: string, own: QueuedInput[]][];

interface Batch extends Held {
  /** Takes over inputs that would keep the batch waiting. Absent for a turn outside any batch. */
  defer?: (userId: string, inputs: QueuedInput[]) => void;
}

/** A user with a backlog has no held fixes and no quiet zone. */
const OUTSIDE_BATCH: Batch = { heldOf: () => [], hold: undefined, release: () => {} };

/** Handles batches of inputs. Users go side by side, and share each read and write of the store. */
export class Processor {
  readonly #platform: Platform;
  readonly #listening: Listening;
  readonly #holding: Holding;
  readonly #player: Player;
  readonly #backlogs = new Backlogs(MOST_INPUTS_A_TURN, (userId, inputs) => this.#handleBacklog(userId, inputs));
  /** Outlives a failed batch, whose second try sees only repeats and so has nothing to log. */
  #unlogged: SealedRecord[] = [];
  #lastInLine: Promise<void> = Promise.resolve();

  constructor(platform: Platform, listening: Listening, holding: Holding) {
    this.#platform = platform;
    this.#listening = listening;
    this.#holding = holding;
    this.#player = new Player(platform, listening);
  }

  async handle(messages: Message[]): Promise<Remainder | undefined> {
    await this.#listening.refresh(this.#platform.store);
    // Parsed a message at a time, so that a fix which is held dies young.
    function* inputs(): Generator<QueuedInput> {
      for (const { body } of messages) yield* JSON.parse(body);
    }
    const newestAt = messages.reduce((newest, { publishedAt }) => Math.max(newest, publishedAt), 0);
    const remainders: Remainder[] = [];
    const defer: Batch['defer'] = (userId, own) => remainders.push(this.#backlogs.add(userId, own));
    const count = await this.#holding.pass(inputs, newestAt, (byUser, held) => {
      for (const [userId, own] of byUser) {
        if (this.#backlogs.has(userId) && byUser.delete(userId)) defer(userId, own);
      }
      return this.#handleUsers(byUser, { ...held, defer });
    });
    processed.inc(count);
    queueDelay.observe((Date.now() - (messages[0]?.publishedAt ?? 0)) / 1000);
    return remainders.length > 0 ? () => allFinished(remainders.map((finish) => finish())) : undefined;
  }

  async #handleBacklog(userId: string, inputs: QueuedInput[]): Promise<void> {
    await this.#handleSlice([[userId, inputs]], OUTSIDE_BATCH)
      .then(({ followUp }) => followUp)
      .catch((error) => this.#setAside(userId, { held: [], inputs }, error));
  }

  async #handleUsers(byUser: Map<string, QueuedInput[]>, batch: Batch): Promise<void> {
    // The lanes draw on one sequence of slices, so one can compute while another waits for the store.
    const slices = chunksOf([...byUser], USERS_A_SLICE);
    const followUps: Promise<unknown>[] = [];
    const lane = async (): Promise<void> => {
      for (const slice of slices) {
        const { followUp } = await this.#handleSlice(slice, batch).catch((error) =>
          this.#oneByOne(slice, batch, error),
        );
        if (followUp) followUps.push(awaitedLater(followUp));
      }
    };
    await allFinished(Array.from({ length: SLICES_AT_ONCE }, lane)).finally(() => allFinished(followUps));
  }

  /** Resolves once the last turns are written. What follows from those takes many small round trips, and goes on. */
  async #handleSlice(slice: Slice, batch: Batch): Promise<{ followUp?: Promise<unknown> }> {
    let shares: Share[] = slice.map(([userId, own]) => ({ userId, own, total: Infinity, done: 0, racesLost: 0 }));
    for (;;) {
      const { tidying } = await this.#takeTurns(shares, batch).catch((error) => {
        this.#player.distrustLog();
        throw error;
      });
      shares = shares.filter(({ done, total }) => done < total);
      if (shares.length === 0) return { followUp: allFinished([tidying, this.#appendToLog()]) };
      await tidying;
    }
  }

  /** The sweep's users join every batch until they are done, so a lasting fault of one must not be blamed on messages. */
  async #oneByOne(slice: Slice, batch: Batch, error: unknown): Promise<{ followUp?: undefined }> {
    if (error instanceof UnavailableError || slice.every(([, own]) => own.length > 0)) throw error;
    for (const [userId, own] of slice) {
      await this.#handleSlice([[userId, own]], batch).then(
        ({ followUp }) => followUp,
        (fault) =>
          own.length > 0
            ? Promise.reject(fault)
            : this.#setAside(userId, { held: batch.heldOf(userId), inputs: [] }, fault),
      );
    }
    return {};
  }

  async #appendToLog(): Promise<void> {
    const { queue } = this.#platform;
    const records = this.#unlogged.splice(0);
    if (records.length === 0) return;
    await queue.log.append(logMessages(records, queue.partitions)).catch((error) => {
      this.#unlogged = records.concat(this.#unlogged);
      throw error;
    });
  }

  /** One turn for each share. */
  async #takeTurns(shares: Share[], batch: Batch): Promise<{ tidying: Promise<unknown> }> {
    const { store } = this.#platform;
    const writes: Writes = { chunks: [], tracks: [] };
    const turns = await this.#play(shares, writes, batch);
    await store.write(fixChunks, writes.chunks.splice(0));
    const applied = await store.writeStaged(tracks, writes.tracks.splice(0));
    const tidying = shares.map((share, i) => {
      const turn = turns[i];
      if (turn === 'too-slow') return void Object.assign(share, { own: [], deferred: share.own });
      const played = typeof turn === 'object' ? turn : undefined;
      if (played?.writeIndex !== undefined && !applied[played.writeIndex]) return noteLostRace(share);
      share.done += turn === 'deleted' ? Number.POSITIVE_INFINITY : MOST_INPUTS_A_TURN;
      if (share.done >= share.total && turn !== 'held') {
        batch.release(share.userId, share.deferred ? undefined : played?.zone);
        if (share.deferred) batch.defer?.(share.userId, share.deferred);
      }
      // A deleted user's messages may still be in flight, and must bring nothing back.
      if (turn === 'deleted') return store.remove(tracks, share.userId, ONLY);
      return played && this.#finish(played);
    });
    return { tidying: allFinished(tidying.filter((work) => work !== undefined)) };
  }

  async #play(
    shares: Share[],
    writes: Writes,
    { heldOf, hold, defer }: Batch,
  ): Promise<(Played | 'held' | 'too-slow' | 'deleted' | 'set-aside')[]> {
    const { store } = this.#platform;
    const keys = shares.map(({ userId }) => ({ owner: userId, id: ONLY }));
    const [userRows, trackRows] = await Promise.all([
      store.readUnparsed(users, keys),
      store.readUnparsed(tracks, keys),
    ]);
    await this.#ownTurnOfEventLoop();
    return allFinished(
      trackRows.map((readTrack, i) => {
        const [user, share] = [userRows[i]?.(), shares[i]];
        if (!user || !share) return 'deleted';
        const { userId, own, done } = share;
        // Made only now, so that they are garbage before the store is waited for.
        const earlier = heldOf(userId);
        share.total = earlier.length + own.length;
        const mayDefer = defer !== undefined && done === 0 && own.length > 0;
        if (mayDefer && own.length > MOST_INPUTS_A_TURN) return 'too-slow';
        const held = earlier.slice(done, done + MOST_INPUTS_A_TURN);
        const from = Math.max(0, done - earlier.length);
        const next = own.slice(from, from + MOST_INPUTS_A_TURN - held.length);
        const inputs = user.value.suspended ? next.filter(isNotFix) : next;
        const mayHold = hold && earlier.length === 0 && !share.deferred && next.length === own.length;
        return this.#player
          .play(
            { user, readTrack, held, inputs, mayDefer, hold: mayHold ? (zone) => hold(userId, zone, own) : undefined },
            writes,
          )
          .catch((error) => this.#setAside(userId, { held, inputs }, error, user.value));
      }),
    );
  }

  /** Slices whose reads came together would else be worked out in one go, while uploads, deliveries and the store wait. */
  #ownTurnOfEventLoop(): Promise<void> {
    this.#lastInLine = this.#lastInLine.then(() => setImmediate());
    return this.#lastInLine;
  }

  #finish({ records, untidy }: Played): Promise<unknown> | undefined {
    this.#unlogged.push(...records);
    return untidy && this.#tidy(untidy).catch((error) => this.#setAside(untidy.user.id, untidy, error, untidy.user));
  }

  async #tidy({ user, unsettled, erased }: Untidy): Promise<void> {
    if (unsettled) await settleTrack(this.#platform, user, unsettled);
    for (const range of erased) await eraseStored(this.#platform.store, user.id, range);
  }

  /** A fault in one user's inputs sets only those aside: a message holds many users. */
  async #setAside(userId: string, { held, inputs }: Dealt, error: unknown, user?: User): Promise<'set-aside'> {
    if (error instanceof UnavailableError) throw error;
    const partition = partitionOf(userId, this.#platform.queue.partitions);
    const body = JSON.stringify([...held.map((fix) => [userId, packFix(fix)]), ...inputs]);
    await bury(this.#platform, 'inputs', { partition, body }, error, user);
    return 'set-aside';
  }
}

function noteLostRace(share: Share): Promise<never> | undefined {
  if (++share.racesLost <= MOST_RACES_LOST) return undefined;
  return Promise.reject(new UnavailableError('Another process keeps changing a user’s state.'));
}

function isNotFix([, input]: QueuedInput): boolean {
  return !Array.isArray(input);
}
