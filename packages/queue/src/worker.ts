import { setTimeout as sleep } from 'node:timers/promises';
import { UnavailableError } from '@sojourn/runtime/errors';
import type { Log } from '@sojourn/runtime/log';
import type { Stoppable } from '@sojourn/runtime/repeat';
import { Bell } from './bell.ts';
import type { Consumer, Message } from './port.ts';
import { LEASE_MS } from './settings.ts';

const EXTEND_EVERY_MS = LEASE_MS / 4;
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;
const TRIES_ALONE = 3;
// Within the 30 s that container platforms allow between SIGTERM and SIGKILL.
const STOP_DEADLINE_MS = 25_000;

/** Batches with a remainder stay in memory. Past either of these, no more are taken until some are done. */
const MOST_UNFINISHED = { messages: 50_000, characters: 64 * 1024 * 1024 };

/**
 * Slow work of a batch, which goes on while later batches are handled. It is called again after an outage, and must
 * deal with any other fault itself.
 */
export type Remainder = () => Promise<unknown>;

export interface WorkerOptions {
  name: string;
  /** The worker closes it when it stops. */
  consumer: Consumer;
  log: Log;
  maxBatch: number;
  /** Must be safe to repeat. An `UnavailableError` is waited out; any other error counts against a message. */
  handle: (messages: Message[]) => Promise<void> | Promise<Remainder | undefined>;
  /** Saves a message that keeps failing, which is then acked. */
  bury: (message: Message, error: unknown) => Promise<void>;
  /** Batches being handled at once. Above 1 there is no order, so it suits only shared queues. */
  concurrency?: number;
}

export interface Worker extends Stoppable {
  /** Runs `task` while no batch is in hand and none is being taken. An outage holds it up with the batch. */
  between<Result>(task: () => Promise<Result>): Promise<Result>;
}

/** Ends a batch, unacked, when the worker is stopped during an outage. */
class Abandoned extends Error {}

class WorkerLoop implements Worker {
  readonly #options: WorkerOptions;
  readonly #stopping = new AbortController();
  readonly #inHand = new Map<Message[], Promise<void>>();
  /** Counts the batches in hand of which only a remainder is left. */
  readonly #unfinished = { batches: 0, messages: 0, characters: 0 };
  readonly #tasks: (() => Promise<void>)[] = [];
  readonly #batchEnded = new Bell();
  readonly #extending = setInterval(() => this.#extend(), EXTEND_EVERY_MS);
  readonly #finished: Promise<void>;
  #taking = new AbortController();
  #running = true;
  #stopped: Promise<void> | undefined;

  constructor(options: WorkerOptions) {
    this.#options = options;
    this.#finished = this.#run();
  }

  between<Result>(task: () => Promise<Result>): Promise<Result> {
    if (!this.#running) return task();
    return new Promise((resolve, reject) => {
      this.#tasks.push(() => Promise.resolve().then(task).then(resolve, reject));
      this.#taking.abort();
    });
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    this.#taking.abort();
    this.#stopped ??= new Promise((resolve) => {
      const deadline = setTimeout(resolve, STOP_DEADLINE_MS);
      void this.#finished.then(resolve).then(() => clearTimeout(deadline));
    });
    return this.#stopped.then(() => clearInterval(this.#extending));
  }

  async #run(): Promise<void> {
    const { name, consumer, log } = this.#options;
    while (!this.#stopping.signal.aborted) {
      if (this.#tasks.length > 0) await this.#runTasks();
      else if (this.#isFull()) await this.#batchEnded.wait(this.#batchEnded.rings);
      else await this.#takeBatch();
    }
    do await this.#runTasks();
    while (this.#tasks.length > 0);
    this.#running = false;
    await consumer.close().catch((err) => log.warn({ err }, `${name} could not release its messages`));
  }

  #isFull(): boolean {
    const { batches, messages, characters } = this.#unfinished;
    if (this.#inHand.size - batches >= (this.#options.concurrency ?? 1)) return true;
    return messages >= MOST_UNFINISHED.messages || characters >= MOST_UNFINISHED.characters;
  }

  async #runTasks(): Promise<void> {
    await Promise.all(this.#inHand.values());
    for (const task of this.#tasks.splice(0)) await task();
  }

  async #takeBatch(): Promise<void> {
    const { name, consumer, log, maxBatch } = this.#options;
    if (this.#taking.signal.aborted) this.#taking = new AbortController();
    const { signal } = this.#taking;
    const batch = await consumer.take(maxBatch, signal).catch(async (err) => {
      log.warn({ err }, `${name} could not take work, and will try again`);
      await sleep(LONGEST_PAUSE_MS, undefined, { signal }).catch(() => {});
      return [];
    });
    if (batch.length === 0) return;
    const working = this.#work(batch)
      .catch((err) => log.warn({ err }, `${name} left a batch to be delivered again`))
      .finally(() => {
        this.#inHand.delete(batch);
        this.#batchEnded.ring();
      });
    this.#inHand.set(batch, working);
  }

  async #work(batch: Message[]): Promise<void> {
    const { name, consumer, log } = this.#options;
    let remainder: Remainder | undefined;
    const failure = await this.#failureOf(async () => {
      remainder = (await this.#options.handle(batch)) ?? undefined;
    });
    if (remainder) return this.#finishInBackground(batch, remainder);
    if (!failure) return this.#throughOutages(() => consumer.ack(batch));
    log.warn({ err: failure.error }, `${name} failed on a batch, and will try its messages one by one`);
    for (const message of batch) {
      if (await this.#settleAlone(message)) await this.#throughOutages(() => consumer.ack([message]));
    }
  }

  async #finishInBackground(batch: Message[], remainder: Remainder): Promise<void> {
    const characters = batch.reduce((sum, { body }) => sum + body.length, 0);
    const count = (sign: number): void => {
      this.#unfinished.batches += sign;
      this.#unfinished.messages += sign * batch.length;
      this.#unfinished.characters += sign * characters;
    };
    count(1);
    this.#batchEnded.ring();
    try {
      await this.#throughOutages(remainder);
      await this.#throughOutages(() => this.#options.consumer.ack(batch));
    } finally {
      count(-1);
    }
  }

  /** Whether the message was handled or buried. One that was neither stays in the queue. */
  async #settleAlone(message: Message): Promise<boolean> {
    const { name, log, handle, bury } = this.#options;
    const { sequence } = message;
    const handleWhole = async (): Promise<unknown> => (await handle([message]))?.();
    let failure = await this.#failureOf(handleWhole);
    for (let tries = 1; failure && tries < TRIES_ALONE; tries++) {
      await sleep(FIRST_PAUSE_MS * tries);
      failure = await this.#failureOf(handleWhole);
    }
    if (!failure) return true;
    const { error } = failure;
    const unburied = await this.#failureOf(() => bury(message, error));
    if (unburied) log.error({ err: unburied.error, sequence }, `${name} could not save a failing message`);
    else log.error({ err: error, sequence }, `${name} moved a message that keeps failing to the dead letters`);
    return !unburied;
  }

  async #failureOf(work: () => Promise<unknown>): Promise<{ error: unknown } | undefined> {
    try {
      await this.#throughOutages(work);
      return undefined;
    } catch (error) {
      if (error instanceof Abandoned) throw error;
      return { error };
    }
  }

  async #throughOutages(work: () => Promise<unknown>): Promise<void> {
    const { name, log } = this.#options;
    const { signal } = this.#stopping;
    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
      try {
        await work();
        return;
      } catch (err) {
        if (!(err instanceof UnavailableError)) throw err;
        if (signal.aborted) throw new Abandoned(err.message);
        if (pauseMs === FIRST_PAUSE_MS) log.warn({ err }, `${name} is waiting for an outage to end`);
        await sleep(pauseMs, undefined, { signal }).catch(() => {});
      }
    }
  }

  #extend(): void {
    const { name, consumer, log } = this.#options;
    if (this.#inHand.size === 0) return;
    consumer
      .extend([...this.#inHand.keys()].flat())
      .catch((err) => log.debug({ err }, `${name} could not renew a lease`));
  }
}

/** The one loop that owns acks: a message leaves its queue only once it is handled or buried. */
export function startWorker(options: WorkerOptions): Worker {
  return new WorkerLoop(options);
}
