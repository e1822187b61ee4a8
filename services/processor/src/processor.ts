import { eraseStored } from '@sojourn/domain/history/erase';
import { isLogged } from '@sojourn/domain/history/retention';
import { bury } from '@sojourn/domain/operations/dead-letters';
import type { Platform } from '@sojourn/domain/platform';
import { messagesByPartition, partitionOf, type QueuedInput } from '@sojourn/domain/tracking/inputs';
import { checkpointEveryMs, type LogRecord } from '@sojourn/domain/tracking/log';
import { needsSettling, settleTrack } from '@sojourn/domain/tracking/settle';
import { type Track, tracks } from '@sojourn/domain/tracking/tables';
import { newTrack } from '@sojourn/domain/tracking/track';
import { ONLY, type User, users } from '@sojourn/domain/users/tables';
import type { Message } from '@sojourn/queue/port';
import { chunksOf, groupBy } from '@sojourn/runtime/collections';
import { UnavailableError } from '@sojourn/runtime/errors';
import { counter, secondsHistogram } from '@sojourn/runtime/metrics';
import { newId } from '@sojourn/runtime/tokens';
import type { Row } from '@sojourn/store/table';
import type { Listening } from './listening.ts';
import { leaveUnlogged, Recorder } from './recorder.ts';
import { RulesCache } from './rules-cache.ts';
import { Turn } from './turn.ts';

/** Bounds how far one write can grow a track's tail and outbox, and so a row and a log record. */
const MOST_INPUTS_A_TURN = 2000;
const MOST_RACES_LOST = 20;
/** Few enough that a slice's objects die young, which is when collecting them is cheap. */
const USERS_A_SLICE = 1000;
const SLICES_AT_ONCE = 3;

const processed = counter('inputs_processed_total', 'Fixes and wake-ups that the processor has finished with.');
const queueDelay = secondsHistogram('input_delay_seconds', 'How long the oldest message of each batch waited.');

/** Handles batches of inputs. Users go side by side, so the store merges their reads and writes into a few calls. */
export class Processor {
  readonly #platform: Platform;
  readonly #listening: Listening;
  readonly #rules: RulesCache;
  /** Outlives a failed batch, whose second try sees only repeats and so has nothing to log. */
  #unlogged: LogRecord[] = [];
  /** Marks the tracks whose every change this process knows to be in the log, or on its way there. */
  #writerId = newId();

  constructor(platform: Platform, listening: Listening) {
    this.#platform = platform;
    this.#listening = listening;
    this.#rules = new RulesCache(platform.store);
  }

  async handle(messages: Message[]): Promise<void> {
    const inputs = messages.flatMap(({ body }): QueuedInput[] => JSON.parse(body));
    await this.#listening.refresh(this.#platform.store);
    // The lanes draw on one sequence of slices, so one can compute while another waits for the store.
    const slices = chunksOf([...groupBy(inputs, ([userId]) => userId)], USERS_A_SLICE);
    const lane = async (): Promise<void> => {
      for (const slice of slices) await this.#handleSlice(slice);
    };
    await allFinished(Array.from({ length: SLICES_AT_ONCE }, lane));
    processed.inc(inputs.length);
    queueDelay.observe((Date.now() - (messages[0]?.publishedAt ?? 0)) / 1000);
  }

  async #handleSlice(byUser: [string, QueuedInput[]][]): Promise<void> {
    const { store, queue } = this.#platform;
    const keys = byUser.map(([owner]) => ({ owner, id: ONLY }));
    const [userRows, trackRows] = await Promise.all([store.read(users, keys), store.read(tracks, keys)]);
    await allFinished(
      byUser.map(([userId, own], i) => {
        const user = userRows[i];
        // A deleted user's messages may still be in flight, and must bring nothing back.
        if (!user) return trackRows[i] && store.remove(tracks, userId, ONLY);
        return this.#handleUser(user, trackRows[i], user.value.suspended ? own.filter(isNotFix) : own);
      }),
    );
    const records = this.#unlogged.splice(0);
    if (records.length === 0) return;
    await queue.log.append(messagesByPartition(records, queue.partitions)).catch((error) => {
      this.#unlogged = records.concat(this.#unlogged);
      throw error;
    });
  }

  /** A fault in one user's inputs sets only those aside: a message holds many users. */
  async #handleUser(user: Row<User>, firstRead: Row<Track> | undefined, inputs: QueuedInput[]): Promise<void> {
    const { store, queue } = this.#platform;
    let fresh = true;
    for (const share of chunksOf(inputs, MOST_INPUTS_A_TURN)) {
      try {
        for (let lost = 0; ; lost++) {
          const row = fresh ? firstRead : await store.row(tracks, user.owner, ONLY);
          fresh = false;
          if (await this.#takeTurn(user, row, share)) break;
          if (lost === MOST_RACES_LOST) throw new UnavailableError('Another process keeps changing a user’s state.');
        }
      } catch (error) {
        // The track may have been written all the same, with no record of it.
        this.#writerId = newId();
        if (error instanceof UnavailableError) throw error;
        const message = { partition: partitionOf(user.owner, queue.partitions), body: JSON.stringify(share) };
        await bury(this.#platform, 'inputs', message, error, user.value);
      }
    }
  }

  /** False where another writer changed the track first, so that nothing was done. */
  async #takeTurn(userRow: Row<User>, row: Row<Track> | undefined, inputs: QueuedInput[]): Promise<boolean> {
    const { store, queue } = this.#platform;
    const user = userRow.value;
    const now = Date.now();
    const track = row?.value ?? newTrack(partitionOf(user.id, queue.partitions));
    const context = { user, rules: await this.#rules.rulesOf(userRow), now };
    const writer = { id: this.#writerId, checkpointEveryMs: checkpointEveryMs(queue.log) };
    const recorder = isLogged(this.#platform, user) ? new Recorder(track, context, writer) : undefined;
    const turn = new Turn(track, context, store, recorder);
    await turn.take(inputs, this.#listening);

    let version = row?.version ?? null;
    if (turn.changed) {
      const records = recorder ? recorder.finish() : leaveUnlogged(track);
      const change = { owner: user.id, id: ONLY, expect: row?.version ?? ('absent' as const), value: track };
      [version = null] = await store.write(tracks, [change]);
      if (version === null) return false;
      this.#unlogged.push(...records);
    }
    if (version !== null && needsSettling(track, now)) {
      await settleTrack(this.#platform, user, { owner: user.id, id: ONLY, version, value: track });
    }
    for (const range of turn.erased) await eraseStored(store, user.id, range);
    return true;
  }
}

/** Fails only once nothing is still running, so that a second try never races the first. */
async function allFinished(work: unknown[]): Promise<void> {
  for (const result of await Promise.allSettled(work)) if (result.status === 'rejected') throw result.reason;
}

function isNotFix([, input]: QueuedInput): boolean {
  return !Array.isArray(input);
}
