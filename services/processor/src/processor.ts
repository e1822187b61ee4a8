import { applyInputs } from '@sojourn/checkins';
import type { PlaceList, Rules } from '@sojourn/core/detection';
import { SECOND } from '@sojourn/core/time';
import { heldPlaceList, loadPlaceList, withPlaceList } from '@sojourn/places';
import type { Platform } from '@sojourn/platform';
import { inTransaction } from '@sojourn/platform';
import type { Message, OutgoingMessage } from '@sojourn/queue';
import { Abandoned, throughOutages } from '@sojourn/queue';
import { batched } from '@sojourn/runtime/batched';
import { chunksOf, groupBy } from '@sojourn/runtime/collections';
import { UnavailableError } from '@sojourn/runtime/errors';
import { counter, secondsHistogram } from '@sojourn/runtime/metrics';
import { allFinished } from '@sojourn/runtime/promises';
import { newId } from '@sojourn/runtime/tokens';
import type { CollectorUptime, Command, JournalEntry, QueuedInput, SealedRecord } from '@sojourn/tracking';
import {
  applyUneventful,
  deadLetter,
  logMessages,
  newTrack,
  parseInputs,
  partitionOf,
  storedTrack,
  takeEntries,
  tracks,
} from '@sojourn/tracking';
import pLimit from 'p-limit';
import { FixJournal } from './fix-journal.ts';
import type { JournaledTimer } from './lags.ts';
import type { Uneventful } from './partition-journal.ts';
import { type CachedUser, forCache, UserCache } from './user-cache.ts';
import { UserQueues } from './user-queues.ts';

const MOST_RECORDS_AN_APPEND = 5000;
/** Deciding for this many takes a few tens of milliseconds. */
const USERS_ROUTED_AT_ONCE = 1000;
/** Writing this many tracks takes a few tens of milliseconds, and a check-in may have to wait for it. */
const USERS_FLUSHED_AT_ONCE = 128;
const FLUSH: Command = { kind: 'flush' };

/** By group, the places for one batch. Undefined where they must be read first. */
type BatchPlaces = Map<string, PlaceList | undefined>;

function rulesIn(lists: BatchPlaces, { rules, person }: CachedUser): Rules | undefined {
  if (!person) return rules;
  const list = lists.get(person.groupId);
  return list && withPlaceList(person, list);
}

function lastSequenceOf(entries: JournalEntry[]): number {
  return entries.at(-1)?.[1] ?? 0;
}

const processed = counter('inputs_processed_total', 'Fixes and wake-ups that the processor has finished with.');
const queueDelay = secondsHistogram('input_delay_seconds', 'How long the oldest message of each batch waited.');

/** For each user in a batch: load, decide, and commit to the journal or to their track. The worker then acks. */
export class Processor {
  readonly #journal: FixJournal;
  readonly #platform: Platform;
  readonly #uptime: CollectorUptime;
  readonly #stopping: AbortSignal;
  readonly #cache = new UserCache((userId, groupId) => this.#placesOf(userId, groupId));
  readonly #inOrder = pLimit(1);
  readonly #queues = new UserQueues((userId, inputs) => this.#process(userId, inputs));
  readonly #appendToLog: (records: SealedRecord[]) => Promise<unknown>;
  /**
   * Stored in each track's `logMark`. It is renewed when a log append may have been missed, which forces checkpoints.
   */
  #writerId = newId();
  #flushing: Promise<unknown> | undefined;

  constructor(platform: Platform, uptime: CollectorUptime, stopping: AbortSignal) {
    const { log, partitions } = platform.queue;
    this.#journal = new FixJournal(platform, this.#cache);
    this.#platform = platform;
    this.#uptime = uptime;
    this.#stopping = stopping;
    this.#appendToLog = batched(async (records) => {
      await this.#throughOutages(() => log.append(logMessages(records, partitions)));
      return [];
    }, MOST_RECORDS_AN_APPEND);
  }

  /** Batches may overlap, but they are routed one after another, which keeps each user's inputs in order. */
  async handle(messages: Message[]): Promise<void> {
    const work: Promise<unknown>[] = [];
    const inputs = messages.flatMap((message) => {
      const parsed = parseInputs(message.body);
      if (!parsed) work.push(this.#deadLetter(message, new Error('The message is not a list of inputs.')));
      return parsed ?? [];
    });
    const lists: BatchPlaces = new Map();
    for (const users of chunksOf([...groupBy(inputs, ([id]) => id)], USERS_ROUTED_AT_ONCE)) {
      work.push(this.#inOrder(() => this.#route(new Map(users), lists)).then(allFinished));
    }
    await allFinished(work);
    processed.inc(inputs.length);
    queueDelay.observe((this.#platform.clock.now() - (messages[0]?.publishedAt ?? 0)) / SECOND);
  }

  /** Writes the tracks that have lagged behind the journal for longest, and trims it. Call it once a second. */
  async flush(): Promise<void> {
    this.#flushing = this.#flushDue();
    await this.#flushing;
    await this.#journal.trim();
  }

  /** Those that are not yet in their tracks. */
  dueTimers(upTo: number): JournaledTimer[] {
    return this.#journal.dueTimers(upTo);
  }

  /** Call while no batch is in hand, before reading just these partitions. */
  async takeOver(partitions: number[]): Promise<void> {
    await Promise.allSettled([this.#flushing]);
    await this.#journal.takeOver(partitions);
  }

  async #flushDue(): Promise<void> {
    for (const due of chunksOf(await this.#inOrder(() => this.#journal.dueForFlush()), USERS_FLUSHED_AT_ONCE)) {
      await this.#inOrder(() => {
        // A user who is in progress may have a long backlog, which everyone's next flush would wait for.
        const idle = due.filter((userId) => !this.#queues.has(userId));
        return idle.map((userId) => this.#queues.add(userId, [[userId, FLUSH]]));
      }).then(allFinished);
    }
  }

  /** Appends uneventful fixes to the journal. All other inputs join their user's queue, and this gives their ends. */
  async #route(inputsByUser: Map<string, QueuedInput[]>, lists: BatchPlaces): Promise<Promise<void>[]> {
    await this.#checkPlaces(lists, inputsByUser.keys());
    const queued: Promise<void>[] = [];
    const uneventful: Uneventful[] = [];
    for (const [userId, inputs] of inputsByUser) {
      const cached = this.#queues.has(userId) ? undefined : this.#cache.peek(userId);
      const rules = cached && rulesIn(lists, cached);
      const decided = rules && this.#journal.decide(cached, rules, inputs);
      if (decided) uneventful.push(decided);
      else queued.push(this.#queues.add(userId, inputs));
    }
    // A failure that comes before the caller waits for it must not count as unhandled.
    void Promise.allSettled(queued);
    const areAppended = await this.#journal.append(uneventful);
    for (const { userId } of uneventful.filter((_, i) => !areAppended[i])) {
      // Not appended again, as the partition may have a new owner.
      queued.push(this.#queues.add(userId, [...(inputsByUser.get(userId) ?? []), [userId, FLUSH]]));
    }
    return queued;
  }

  /**
   * Reads each group's row once for a batch, which was queued before then, and so sees every change that came before its
   * fixes. A check in each commit would instead let steady edits starve the group, and fail appends that others share.
   */
  async #checkPlaces(lists: BatchPlaces, userIds: Iterable<string>): Promise<void> {
    const groupIds = new Set(Array.from(userIds, (userId) => this.#cache.groupOf(userId)));
    const reading = Array.from(groupIds, async (groupId) => {
      // After a failure, each person's own work meets it, and waits out an outage.
      if (groupId && !lists.has(groupId))
        lists.set(groupId, await heldPlaceList(this.#platform.database, groupId).catch(() => undefined));
    });
    await Promise.all(reading);
  }

  #placesOf(userId: string, groupId: string): Promise<PlaceList> {
    return loadPlaceList(this.#platform.database, groupId, (reading) => this.#queues.standAside(userId, reading));
  }

  async #process(userId: string, inputs: QueuedInput[]): Promise<void> {
    try {
      const decided = await this.#throughOutages(() => this.#decideIfUneventful(userId, inputs));
      if (decided && (await this.#journal.append([decided]))[0]) return;
      await this.#appendToLog(await this.#throughOutages(() => this.#commit(userId, inputs)));
    } catch (error) {
      if (error instanceof Abandoned) throw error;
      await this.#setAside(userId, inputs, error);
    }
  }

  /**
   * As `#route` does, for a user who was busy or not cached. Otherwise a restart would write everyone's track, and so would
   * each fix that came during a write.
   */
  async #decideIfUneventful(userId: string, inputs: QueuedInput[]): Promise<Uneventful | undefined> {
    if (!inputs.every(([, input]) => Array.isArray(input))) return undefined;
    const cached = this.#cache.peek(userId) ?? (await this.#load(userId));
    if (!cached) return undefined;
    const { person } = cached;
    const rules = person ? withPlaceList(person, await this.#placesOf(userId, person.groupId)) : cached.rules;
    return this.#journal.decide(cached, rules, inputs);
  }

  /** Caches the user, with their journal entries applied. Undefined where their track must be written first. */
  async #load(userId: string): Promise<CachedUser | undefined> {
    const { database, queue } = this.#platform;
    const loaded = await this.#cache.take(database, userId);
    const cached = loaded && forCache(loaded);
    if (!loaded || cached?.track.partition !== partitionOf(userId, queue.partitions)) return undefined;
    applyUneventful(cached.track, loaded.rules, await this.#journal.entriesOf(userId));
    this.#cache.set(cached);
    return cached;
  }

  /** One transaction holds the user's new state, history, visits and deliveries. Gives the records for the log. */
  async #commit(userId: string, inputs: QueuedInput[]): Promise<SealedRecord[]> {
    await this.#uptime.refresh(this.#platform.store);
    return inTransaction(this.#platform, async (transaction) => {
      const { store, queue, clock } = transaction;
      const loaded = await this.#cache.take(store, userId);
      const entries = await this.#journal.entriesOf(userId);
      // Apart from the entries, which would otherwise stay in memory until the commit.
      const upTo = lastSequenceOf(entries);
      store.afterCommit(() => this.#journal.release(userId, upTo));
      if (!loaded) return [];
      const { user, rules, trackRow } = loaded;
      const partition = partitionOf(userId, queue.partitions);
      const track = Object.assign(trackRow?.value ?? newTrack(partition), { partition });
      await store.put(tracks, userId, userId, track);
      store.afterCommit(() => {
        const cached = forCache({ ...loaded, trackRow: store.peek(tracks, userId, userId) });
        if (cached) this.#cache.set(cached);
      });
      const context = { transaction, user, rules, track, now: clock.now() };
      return applyInputs(context, inputs, { uptime: this.#uptime, writerId: this.#writerId, entries });
    }).catch((error) => {
      // The commit may have landed, and its records will never reach the log.
      if (error instanceof UnavailableError) this.#writerId = newId();
      throw error;
    });
  }

  /**
   * Only this user's inputs go to the dead letters, as a message holds many users'. Where a flush alone has failed,
   * their journaled fixes go, or the journal could never be trimmed.
   */
  async #setAside(userId: string, inputs: QueuedInput[], error: unknown): Promise<void> {
    const { store, queue } = this.#platform;
    const partition = partitionOf(userId, queue.partitions);
    const queued = inputs.filter(([, input]) => input !== FLUSH);
    const entries = queued.length > 0 ? [] : await this.#journal.entriesOf(userId);
    const track = (await storedTrack(store, userId).catch(() => undefined)) ?? newTrack(partition);
    await this.#deadLetter({ partition, body: JSON.stringify([...takeEntries(track, entries), ...queued]) }, error);
    this.#journal.release(userId, lastSequenceOf(entries));
  }

  #deadLetter(message: OutgoingMessage, error: unknown): Promise<void> {
    return this.#throughOutages(() => deadLetter(this.#platform, 'inputs', message, error));
  }

  #throughOutages<Result>(work: () => Promise<Result>): Promise<Result> {
    return throughOutages(work, { name: 'The processor', log: this.#platform.log, stopping: this.#stopping });
  }
}
