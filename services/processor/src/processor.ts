import { setImmediate } from 'node:timers/promises';
import { BeyondVicinity } from '@sojourn/core/rules';
import type { TimeRange } from '@sojourn/core/time';
import { eraseStored } from '@sojourn/domain/history/erase';
import { readKeptFixes } from '@sojourn/domain/history/fixes';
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
import type { Write } from '@sojourn/store/port';
import type { Unparsed } from '@sojourn/store/store';
import type { Row } from '@sojourn/store/table';
import type { Listening } from './listening.ts';
import { leaveUnlogged, Recorder } from './recorder.ts';
import { RulesSource } from './rules-source.ts';
import { Turn } from './turn.ts';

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

/** A turn that has been worked out. It holds the track only where there is more to do than to save it. */
interface Played {
  write: Write | undefined;
  records: LogRecord[];
  rest?: { user: User; unsettled: Row<Track> | undefined; erased: TimeRange[] };
}

/** Handles batches of inputs. Users go side by side, and share each read and write of the store. */
export class Processor {
  readonly #platform: Platform;
  readonly #listening: Listening;
  readonly #rules: RulesSource;
  /** Outlives a failed batch, whose second try sees only repeats and so has nothing to log. */
  #unlogged: LogRecord[] = [];
  /** Marks the tracks whose every change this process knows to be in the log, or on its way there. */
  #writerId = newId();
  #lastInLine: Promise<void> = Promise.resolve();

  constructor(platform: Platform, listening: Listening) {
    this.#platform = platform;
    this.#listening = listening;
    this.#rules = new RulesSource(platform.store);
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
        // Tracks may have been written all the same, with no record of it.
        this.#writerId = newId();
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
    const { store } = this.#platform;
    const keys = shares.map(({ userId }) => ({ owner: userId, id: ONLY }));
    const [userRows, trackRows] = await Promise.all([store.read(users, keys), store.readUnparsed(tracks, keys)]);
    await this.#ownTurnOfEventLoop();
    const turns = await allFinished(
      shares.map((share, i) => this.#play(share, userRows[i], trackRows[i] as Unparsed<Row<Track> | undefined>)),
    );
    const writes = turns.map((turn) => turn?.write).filter((write) => write !== undefined);
    const saved = new Set(await store.writeStaged(tracks, writes));
    const finishing: Promise<unknown>[] = [];
    shares.forEach((share, i) => {
      const turn = turns[i];
      if (turn?.write && !saved.has(turn.write.version)) {
        share.racesLost++;
        return;
      }
      const inputs = share.inputs.splice(0, MOST_INPUTS_A_TURN);
      for (const record of turn?.records ?? []) this.#unlogged.push(record);
      const rest = turn?.rest;
      if (rest) finishing.push(this.#finish(rest).catch((error) => this.#setAside(rest.user, inputs, error)));
    });
    await allFinished(finishing);
    if (shares.some(({ racesLost }) => racesLost > MOST_RACES_LOST)) {
      throw new UnavailableError('Another process keeps changing a user’s state.');
    }
  }

  /** Slices whose reads came together would else be worked out in one go, while uploads, deliveries and the store wait. */
  #ownTurnOfEventLoop(): Promise<void> {
    this.#lastInLine = this.#lastInLine.then(() => setImmediate());
    return this.#lastInLine;
  }

  #play(
    share: Share,
    user: Row<User> | undefined,
    track: Unparsed<Row<Track> | undefined>,
  ): Promise<Played | undefined> {
    // A deleted user's messages may still be in flight, and must bring nothing back.
    if (!user) return this.#platform.store.remove(tracks, share.userId, ONLY).then(() => undefined);
    const next = share.inputs.slice(0, MOST_INPUTS_A_TURN);
    const inputs = user.value.suspended ? next.filter(isNotFix) : next;
    const play = (mayUseVicinity: boolean): Promise<Played | undefined> =>
      this.#workOut(user, track, inputs, mayUseVicinity).catch((error) =>
        error instanceof BeyondVicinity ? play(false) : this.#setAside(user.value, inputs, error),
      );
    return play(true);
  }

  /** It usually waits for nothing, and then the parsed track is garbage before the next user's is made. */
  async #workOut(
    userRow: Row<User>,
    readTrack: Unparsed<Row<Track> | undefined>,
    inputs: QueuedInput[],
    mayUseVicinity: boolean,
  ): Promise<Played> {
    const { store, queue } = this.#platform;
    const user = userRow.value;
    const now = Date.now();
    const row = readTrack();
    const track = row?.value ?? newTrack(partitionOf(user.id, queue.partitions));
    const indexedBefore = row && store.indexedOf(tracks, track);
    const atHand = mayUseVicinity ? this.#rules.atHand(userRow, track, inputs, now) : undefined;
    const context = { user, rules: atHand ?? (await this.#rules.load(userRow)), now };
    const writer = { id: this.#writerId, checkpointEveryMs: checkpointEveryMs(queue.log) };
    const recorder = isLogged(this.#platform, user) ? new Recorder(track, context, writer) : undefined;
    const turn = new Turn(track, context, recorder);
    const steps = turn.take(inputs, this.#listening);
    for (let wanted = steps.next(); !wanted.done; ) {
      wanted = steps.next(await readKeptFixes(store, user, wanted.value, track.tail));
    }

    const changed = this.#rules.noteVicinity(userRow, track, context.rules, now) || turn.changed;
    const records = !changed ? [] : recorder ? recorder.finish() : leaveUnlogged(track);
    const expect = row?.version ?? 'absent';
    const write = changed
      ? store.stage(tracks, { owner: user.id, id: ONLY, expect, value: track }, indexedBefore)
      : undefined;
    const version = (write ?? row)?.version;
    const unsettled =
      version !== undefined && needsSettling(track, now)
        ? { owner: user.id, id: ONLY, version, value: track }
        : undefined;
    const { erased } = turn;
    return { write, records, rest: unsettled || erased.length > 0 ? { user, unsettled, erased } : undefined };
  }

  async #finish({ user, unsettled, erased }: NonNullable<Played['rest']>): Promise<void> {
    if (unsettled) await settleTrack(this.#platform, user, unsettled);
    for (const range of erased) await eraseStored(this.#platform.store, user.id, range);
  }

  /** A fault in one user's inputs sets only those aside: a message holds many users. */
  async #setAside(user: User, inputs: QueuedInput[], error: unknown): Promise<undefined> {
    if (error instanceof UnavailableError) throw error;
    const message = { partition: partitionOf(user.id, this.#platform.queue.partitions), body: JSON.stringify(inputs) };
    await bury(this.#platform, 'inputs', message, error, user);
  }
}

/** Fails only once nothing is still running, so that a second try never races the first. */
function allFinished<Result>(work: Promise<Result>[]): Promise<Result[]> {
  return Promise.all(work).catch(async (error) => {
    await Promise.allSettled(work);
    throw error;
  });
}

function isNotFix([, input]: QueuedInput): boolean {
  return !Array.isArray(input);
}
