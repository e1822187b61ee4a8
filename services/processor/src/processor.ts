import { setImmediate } from 'node:timers/promises';
import { eraseStored } from '@sojourn/domain/history/erase';
import { bury } from '@sojourn/domain/operations/dead-letters';
import type { Platform } from '@sojourn/domain/platform';
import { messagesByPartition, partitionOf, type QueuedInput } from '@sojourn/domain/tracking/inputs';
import type { LogRecord } from '@sojourn/domain/tracking/log';
import { settleTrack } from '@sojourn/domain/tracking/settle';
import { tracks } from '@sojourn/domain/tracking/tables';
import { ONLY, users } from '@sojourn/domain/users/tables';
import type { Message } from '@sojourn/queue/port';
import { chunksOf, groupBy } from '@sojourn/runtime/collections';
import { UnavailableError } from '@sojourn/runtime/errors';
import { counter, secondsHistogram } from '@sojourn/runtime/metrics';
import type { Write } from '@sojourn/store/port';
import type { Listening } from './listening.ts';
import { type Hand, type Played, Player } from './player.ts';

/** Bounds how far one write can grow a track's tail and outbox, and so a row and a log record. */
const MOST_INPUTS_A_TURN = 2000;
const MOST_RACES_LOST = 20;
/** Working out a slice holds up the event loop, for about 10 ms. */
const USERS_A_SLICE = 250;
const SLICES_AT_ONCE = 16;

const processed = counter('inputs_processed_total', 'Fixes and wake-ups that the processor has finished with.');
const queueDelay = secondsHistogram('input_delay_seconds', 'How long the oldest message of each batch waited.');

/** What is left of one user's inputs in a batch. */
interface Share {
  userId: string;
  inputs: QueuedInput[];
  racesLost: number;
}

/** Handles batches of inputs. Users go side by side, and share each read and write of the store. */
export class Processor {
  readonly #platform: Platform;
  readonly #listening: Listening;
  readonly #player: Player;
  /** Outlives a failed batch, whose second try sees only repeats and so has nothing to log. */
  #unlogged: LogRecord[] = [];
  #lastInLine: Promise<void> = Promise.resolve();

  constructor(platform: Platform, listening: Listening) {
    this.#platform = platform;
    this.#listening = listening;
    this.#player = new Player(platform, listening);
  }

  async handle(messages: Message[]): Promise<void> {
    const inputs = messages.flatMap(({ body }): QueuedInput[] => JSON.parse(body));
    await this.#listening.refresh(this.#platform.store);
    const byUser = groupBy(inputs, (input) => input[0]);
    const shares = Array.from(byUser, ([userId, own]) => ({ userId, inputs: own, racesLost: 0 }));
    // The lanes draw on one sequence of slices, so one can compute while another waits for the store.
    const slices = chunksOf(shares, USERS_A_SLICE);
    const lane = async (): Promise<void> => {
      for (const slice of slices) await this.#handleSlice(slice);
    };
    await allFinished(Array.from({ length: SLICES_AT_ONCE }, lane));
    processed.inc(inputs.length);
    queueDelay.observe((Date.now() - (messages[0]?.publishedAt ?? 0)) / 1000);
  }

  async #handleSlice(slice: Share[]): Promise<void> {
    const { queue } = this.#platform;
    for (let shares = slice; shares.length > 0; shares = shares.filter(({ inputs }) => inputs.length > 0)) {
      await this.#takeTurns(shares).catch((error) => {
        this.#player.distrustLog();
        throw error;
      });
    }
    const records = this.#unlogged.splice(0);
    if (records.length === 0) return;
    await queue.log.append(messagesByPartition(records, queue.partitions)).catch((error) => {
      this.#unlogged = records.concat(this.#unlogged);
      throw error;
    });
  }

  /** One turn for each share, which loses the inputs that are finished with. */
  async #takeTurns(shares: Share[]): Promise<void> {
    const hands = await this.#deal(shares);
    await this.#ownTurnOfEventLoop();
    const writes: Write[] = [];
    const turns = await allFinished(
      hands.map((hand) => hand && this.#player.play(hand, writes).catch((error) => this.#setAside(hand, error))),
    );
    const applied = await this.#platform.store.writeStaged(tracks, writes.splice(0));
    await allFinished(
      shares.map((share, i) => {
        const [hand, turn] = [hands[i], turns[i]];
        if (turn?.writeIndex !== undefined && !applied[turn.writeIndex]) return noteLostRace(share);
        share.inputs = share.inputs.slice(MOST_INPUTS_A_TURN);
        // A deleted user's messages may still be in flight, and must bring nothing back.
        if (!hand) return this.#platform.store.remove(tracks, share.userId, ONLY);
        return turn && this.#finish(hand, turn);
      }),
    );
  }

  /** Undefined for a user who has been deleted. */
  async #deal(shares: Share[]): Promise<(Hand | undefined)[]> {
    const { store } = this.#platform;
    const keys = shares.map(({ userId }) => ({ owner: userId, id: ONLY }));
    const [userRows, trackRows] = await Promise.all([store.read(users, keys), store.readUnparsed(tracks, keys)]);
    return trackRows.map((readTrack, i) => {
      const user = userRows[i];
      const inputs = shares[i]?.inputs.slice(0, MOST_INPUTS_A_TURN) ?? [];
      return user && { user, readTrack, inputs: user.value.suspended ? inputs.filter(isNotFix) : inputs };
    });
  }

  /** Slices whose reads came together would else be worked out in one go, while uploads, deliveries and the store wait. */
  #ownTurnOfEventLoop(): Promise<void> {
    this.#lastInLine = this.#lastInLine.then(() => setImmediate());
    return this.#lastInLine;
  }

  #finish(hand: Hand, turn: Played): Promise<void> | undefined {
    this.#unlogged.push(...turn.records);
    if (!turn.unsettled && turn.erased.length === 0) return undefined;
    return this.#tidy(hand, turn).catch((error) => this.#setAside(hand, error));
  }

  async #tidy({ user }: Hand, { unsettled, erased }: Played): Promise<void> {
    if (unsettled) await settleTrack(this.#platform, user.value, unsettled);
    for (const range of erased) await eraseStored(this.#platform.store, user.owner, range);
  }

  /** A fault in one user's inputs sets only those aside: a message holds many users. */
  async #setAside({ user, inputs }: Hand, error: unknown): Promise<undefined> {
    if (error instanceof UnavailableError) throw error;
    const partition = partitionOf(user.owner, this.#platform.queue.partitions);
    await bury(this.#platform, 'inputs', { partition, body: JSON.stringify(inputs) }, error, user.value);
  }
}

function noteLostRace(share: Share): Promise<never> | undefined {
  if (++share.racesLost <= MOST_RACES_LOST) return undefined;
  return Promise.reject(new UnavailableError('Another process keeps changing a user’s state.'));
}

/** Fails only once nothing is still running, so that a second try never races the first. */
function allFinished<Result>(work: Result[]): Promise<Awaited<Result>[]> {
  return Promise.all(work).catch(async (error) => {
    await Promise.allSettled(work);
    throw error;
  });
}

function isNotFix([, input]: QueuedInput): boolean {
  return !Array.isArray(input);
}
