import { SECOND } from '@sojourn/core/time';
import type { Presence } from '@sojourn/platform';
import { HEARTBEAT_MS, readPresences } from '@sojourn/platform';
import type { Config } from '@sojourn/runtime/config';
import { readSettings, wholeNumberSetting } from '@sojourn/runtime/settings';
import type { Store } from '@sojourn/store';
import type { Timer } from './tables.ts';

type Uptime = Pick<Presence, 'upSince' | 'seenAt'>;

const FRESH_FOR_MS = 900;
/** How old the heartbeat of a collector that is up can be. */
const HEARTBEAT_AGE_MS = 2 * HEARTBEAT_MS;
const SETTINGS = { SOJOURN_TIMER_GRACE_SECONDS: wholeNumberSetting(0, 3600).default(60) };

/**
 * Tracks when collectors were up, so that Sojourn's downtime is not mistaken for a phone's silence. A timer set before
 * an outage waits until phones have had `graceMs` to send their buffered fixes.
 */
export class CollectorUptime {
  readonly #graceMs: number;
  #uptimes: Uptime[];
  #reading = Promise.resolve();
  #readAt = Number.NEGATIVE_INFINITY;

  constructor(graceMs: number, uptimes: Uptime[] = []) {
    this.#graceMs = graceMs;
    this.#uptimes = uptimes;
  }

  static configured({ env }: Config): CollectorUptime {
    return new CollectorUptime(readSettings(SETTINGS, env).SOJOURN_TIMER_GRACE_SECONDS * SECOND);
  }

  /** Reads the heartbeats again, unless that was done a moment ago. Callers who come meanwhile share the read. */
  refresh(store: Store): Promise<void> {
    if (performance.now() - this.#readAt < FRESH_FOR_MS) return this.#reading;
    this.#readAt = performance.now();
    this.#reading = readPresences(store).then((presences) => {
      this.#uptimes = presences.filter(({ services }) => services.includes('collector'));
    });
    return this.#reading;
  }

  /**
   * The time at which a wake-up that was queued at `at` fires this timer, if it does. A collector must have been up when
   * the timer fell due, and either since it was set or for the grace period before `at`, as fixes that came later are
   * queued behind the wake-up. The time is no later than that collector's end, so that no later timer runs into an outage.
   */
  firesAt({ wakeAt, setAt }: Timer, at: number): number | undefined {
    const listening = this.#uptimes.filter(
      (uptime) => Math.min(uptime.seenAt, at) >= wakeAt && this.#hasHeardAll(uptime, setAt, at),
    );
    if (listening.length === 0) return undefined;
    return Math.min(at, Math.max(...listening.map(({ seenAt }) => seenAt)) + HEARTBEAT_AGE_MS);
  }

  /** When phones had had their chance to send all that they held at `time`. Infinite while they have not. */
  caughtUpAt(time: number): number {
    const moments = this.#uptimes.map(({ upSince, seenAt }) => {
      const moment = Math.max(time, upSince + this.#graceMs);
      return seenAt >= moment ? moment : Number.POSITIVE_INFINITY;
    });
    return Math.min(...moments);
  }

  /** Whether an overdue timer runs before a fix received at `received`. */
  precedes({ wakeAt, setAt }: Timer, received: number): boolean {
    if (wakeAt >= received) return false;
    return this.#uptimes.some(
      (uptime) => uptime.seenAt + HEARTBEAT_AGE_MS >= wakeAt && this.#hasHeardAll(uptime, setAt, received),
    );
  }

  /** Whether a collector was up all the way from `from` to `to`, or else for long enough to be sent what it missed. */
  #hasHeardAll({ upSince, seenAt }: Uptime, from: number, to: number): boolean {
    return upSince <= from || Math.min(seenAt, to) >= upSince + this.#graceMs;
  }
}
