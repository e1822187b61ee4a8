import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from '@sojourn/runtime/log';
import type { Stoppable } from '@sojourn/runtime/repeat';
import { Notifier } from './notifier.ts';
import { Abandoned, FIRST_PAUSE_MS, LONGEST_PAUSE_MS, throughOutages } from './outages.ts';
import type { Consumer, Message } from './port.ts';
import { LEASE_MS } from './settings.ts';

const EXTEND_EVERY_MS = LEASE_MS / 4;
const TRIES_ALONE = 3;
// Within the 30 s that container platforms allow between SIGTERM and SIGKILL.
const STOP_DEADLINE_MS = 25_000;

/** Past either of these, no more batches are taken until some are done. */
const MOST_IN_FLIGHT = { messages: 50_000, characters: 32 * 1024 * 1024 };

export interface WorkerOptions {
  name: string;
  /** The worker closes it when it stops. */
  consumer: Consumer;
  log: Log;
  maxBatch: number;
  /** Must be safe to repeat. An `UnavailableError` is waited out; any other error counts against a message. */
  handle: (messages: Message[]) => Promise<void>;
  /** Saves a message that keeps failing, which is then acked. */
  deadLetter: (message: Message, error: unknown) => Promise<void>;
  /** Batches being handled at once. They start in order, and one that fails is tried again out of order. */
  concurrency?: number;
  /** How long the next batch waits for the last to end. What arrives meanwhile shares its round trips. */
  overlapAfterMs?: number;
}

export interface Worker extends Stoppable {
  /**
   * Stops taking batches, waits for those in flight, runs `task`, and resumes. An outage that delays a batch delays it
   * too.
   */
  whileIdle<Result>(task: () => Promise<Result>): Promise<Result>;
}

class WorkerLoop implements Worker {
  readonly #options: WorkerOptions;
  readonly #stopping = new AbortController();
  readonly #inFlight = new Map<Message[], Promise<void>>();
  readonly #size = { messages: 0, characters: 0 };
  readonly #tasks: (() => Promise<void>)[] = [];
  readonly #batchEnded = new Notifier();
  readonly #extending = setInterval(() => this.#extend(), EXTEND_EVERY_MS);
  readonly #finished: Promise<void>;
  #taking = new AbortController();
  #running = true;
  #stopped: Promise<void> | undefined;

  constructor(options: WorkerOptions) {
    this.#options = options;
    this.#finished = this.#run();
  }

  whileIdle<Result>(task: () => Promise<Result>): Promise<Result> {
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
      else if (this.#isFull()) await this.#batchEnded.wait(this.#batchEnded.count);
      else await this.#takeBatch();
    }
    do await this.#runTasks();
    while (this.#tasks.length > 0);
    this.#running = false;
    await consumer.close().catch((err) => log.warn({ err }, `${name} could not release its messages`));
  }

  #isFull(): boolean {
    const { messages, characters } = this.#size;
    if (this.#inFlight.size >= (this.#options.concurrency ?? 1)) return true;
    return messages >= MOST_IN_FLIGHT.messages || characters >= MOST_IN_FLIGHT.characters;
  }

  async #runTasks(): Promise<void> {
    await Promise.all(this.#inFlight.values());
    for (const task of this.#tasks.splice(0)) await task();
  }

  async #takeBatch(): Promise<void> {
    const { name, consumer, log, maxBatch, overlapAfterMs } = this.#options;
    if (this.#taking.signal.aborted) this.#taking = new AbortController();
    const { signal } = this.#taking;
    const batch = await consumer.take(maxBatch, signal).catch(async (err) => {
      log.warn({ err }, `${name} could not take work, and will try again`);
      await sleep(LONGEST_PAUSE_MS, undefined, { signal }).catch(() => {});
      return [];
    });
    if (batch.length === 0) return;
    const characters = batch.reduce((sum, { body }) => sum + body.length, 0);
    this.#size.messages += batch.length;
    this.#size.characters += characters;
    const working = this.#work(batch)
      .catch((err) => log.warn({ err }, `${name} left a batch to be delivered again`))
      .finally(() => {
        this.#inFlight.delete(batch);
        this.#size.messages -= batch.length;
        this.#size.characters -= characters;
        this.#batchEnded.notify();
      });
    this.#inFlight.set(batch, working);
    if (overlapAfterMs) await Promise.race([working, sleep(overlapAfterMs)]);
  }

  async #work(batch: Message[]): Promise<void> {
    const { name, consumer, log } = this.#options;
    const failure = await this.#failureOf(() => this.#options.handle(batch));
    if (!failure) return this.#throughOutages(() => consumer.ack(batch));
    log.warn({ err: failure.error }, `${name} failed on a batch, and will try its messages one by one`);
    for (const message of batch) {
      if (await this.#settleAlone(message)) await this.#throughOutages(() => consumer.ack([message]));
    }
  }

  /** Whether the message was handled or dead-lettered. One that was neither stays in the queue. */
  async #settleAlone(message: Message): Promise<boolean> {
    const { name, log, handle, deadLetter } = this.#options;
    const { sequence } = message;
    const handleAlone = (): Promise<void> => handle([message]);
    let failure = await this.#failureOf(handleAlone);
    for (let tries = 1; failure && tries < TRIES_ALONE; tries++) {
      await sleep(FIRST_PAUSE_MS * tries);
      failure = await this.#failureOf(handleAlone);
    }
    if (!failure) return true;
    const { error } = failure;
    const unsaved = await this.#failureOf(() => deadLetter(message, error));
    if (unsaved) log.error({ err: unsaved.error, sequence }, `${name} could not save a failing message`);
    else log.error({ err: error, sequence }, `${name} moved a message that keeps failing to the dead letters`);
    return !unsaved;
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

  #throughOutages<Result>(work: () => Promise<Result>): Promise<Result> {
    return throughOutages(work, { ...this.#options, stopping: this.#stopping.signal });
  }

  #extend(): void {
    const { name, consumer, log } = this.#options;
    if (this.#inFlight.size === 0) return;
    consumer
      .extend([...this.#inFlight.keys()].flat())
      .catch((err) => log.debug({ err }, `${name} could not renew a lease`));
  }
}

/** Starts a consumer loop. It acks a message only once that has been handled or dead-lettered. */
export function startWorker(options: WorkerOptions): Worker {
  return new WorkerLoop(options);
}
