import { SECOND } from '@sojourn/core/time';
import type { Presence } from '@sojourn/platform';
import { HEARTBEAT_MS, readPresences } from '@sojourn/platform';
import type { Config } from '@sojourn/runtime/config';
import { readSettings, wholeNumberSetting } from '@sojourn/runtime/settings';
import type { Store } from '@sojourn/store';
import type { Timer } from './tables.ts';

type Uptime = Pick<Presence, 'upSince' | 'seenAt'>;

const FRESH_FOR_MS = 900;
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

  /** Whether a collector was up at the timer's due time, and either since it was set or for the grace period. */
  mayFire({ wakeAt, setAt }: Timer): boolean {
    return this.#uptimes.some(
      ({ upSince, seenAt }) => seenAt >= wakeAt && (upSince <= setAt || seenAt >= upSince + this.#graceMs),
    );
  }

  /** When phones had had their chance to send all that they held at `time`. Infinite while they have not. */
  caughtUpAt(time: number): number {
    const moments = this.#uptimes.map(({ upSince, seenAt }) => {
      const moment = Math.max(time, upSince + this.#graceMs);
      return seenAt >= moment ? moment : Number.POSITIVE_INFINITY;
    });
    return Math.min(...moments);
  }

  /**
   * Whether an overdue timer runs before a fix received at `received`. It allows for heartbeats being two beats old.
   */
  precedes({ wakeAt, setAt }: Timer, received: number): boolean {
    if (wakeAt >= received) return false;
    return this.#uptimes.some(
      ({ upSince, seenAt }) =>
        seenAt + 2 * HEARTBEAT_MS >= wakeAt &&
        (upSince <= setAt || Math.min(seenAt, received) >= upSince + this.#graceMs),
    );
  }
}
