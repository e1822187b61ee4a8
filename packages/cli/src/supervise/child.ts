import cluster, { type Worker } from 'node:cluster';
import { SECOND } from '@sojourn/core/time';
import type { ServiceName } from '@sojourn/platform';
import type { Log } from '@sojourn/runtime/log';
import type { MetricObjectWithValues, MetricValue } from 'prom-client';
import { LONGEST_STOP_MS } from '../serve/signals.ts';

const FIRST_PAUSE_MS = SECOND / 4;
const LONGEST_PAUSE_MS = 30 * SECOND;
/** A child that ran for this long was not crashing in a loop. */
const STEADY_AFTER_MS = 30 * SECOND;
const LONGEST_REPORT_MS = 5 * SECOND;

type Metrics = MetricObjectWithValues<MetricValue<string>>[];

/**
 * One place in a pool, which keeps a process running until it is stopped. Node ends a `cluster` worker as soon as its
 * channel closes, so none outlives the supervisor, however that dies.
 */
export class Child {
  readonly name: string;
  /** Whether the first process became ready before it ended. */
  readonly started: Promise<boolean>;
  isReady = false;
  readonly #services: ServiceName[];
  readonly #log: Log;
  #worker: Worker | undefined;
  #restart: NodeJS.Timeout | undefined;
  #crashes = 0;
  #stopped: Promise<void> | undefined;

  constructor(name: string, services: ServiceName[], log: Log) {
    this.name = name;
    this.#services = services;
    this.#log = log.child({ worker: name });
    const worker = this.#fork();
    this.started = new Promise((resolve) => {
      worker.once('message', () => resolve(true)).once('exit', () => resolve(false));
    });
  }

  /** Lets the process finish its work in hand, and kills it if it takes too long. */
  stop(): Promise<void> {
    clearTimeout(this.#restart);
    this.#stopped ??= new Promise((resolve) => {
      const worker = this.#worker;
      if (!worker) return resolve();
      const deadline = setTimeout(() => worker.process.kill('SIGKILL'), LONGEST_STOP_MS + SECOND);
      worker.once('exit', () => resolve(clearTimeout(deadline))).process.kill('SIGTERM');
    });
    return this.#stopped;
  }

  /** None where the process does not answer. */
  readMetrics(): Promise<Metrics> {
    const worker = this.#worker;
    if (!worker || !this.isReady) return Promise.resolve([]);
    return new Promise((resolve) => {
      const finish = ({ metrics = [] }: { metrics?: Metrics }): void => {
        clearTimeout(deadline);
        worker.off('message', finish);
        resolve(metrics);
      };
      const deadline = setTimeout(finish, LONGEST_REPORT_MS, {});
      worker.on('message', finish).send('metrics');
    });
  }

  #fork(): Worker {
    cluster.setupPrimary({ args: ['serve', ...this.#services] });
    const worker = cluster.fork({ SUPERVISED_BY_SOJOURN: 'true' });
    const startedAt = performance.now();
    const ended = (how: object): void => {
      if (this.#worker !== worker) return;
      this.#worker = undefined;
      this.isReady = false;
      if (!this.#stopped) this.#restartLater(performance.now() - startedAt, how);
    };
    this.#worker = worker;
    worker.once('message', () => {
      this.isReady = true;
    });
    worker.once('exit', (code, signal) => ended({ code, signal }));
    // A process that could not be made gives no exit. Other errors are of the channel, and an exit follows them.
    worker.on('error', (err) => worker.process.pid === undefined && ended({ err }));
    return worker;
  }

  #restartLater(ranForMs: number, how: object): void {
    this.#crashes = ranForMs >= STEADY_AFTER_MS ? 0 : this.#crashes + 1;
    const pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** this.#crashes, LONGEST_PAUSE_MS);
    this.#log.warn({ ...how, pauseMs }, 'A worker ended, and will be started again');
    this.#restart = setTimeout(() => this.#fork(), pauseMs);
  }
}
