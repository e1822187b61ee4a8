import { setTimeout as sleep } from 'node:timers/promises';
import type { Fix } from '@sojourn/core/geo';
import { SECOND } from '@sojourn/core/time';
import { keepUnopened, type PolledSource, withRefusals } from '@sojourn/devices';
import type { Platform } from '@sojourn/platform';
import { counter } from '@sojourn/runtime/metrics';
import { isSliceOver, nextSlice } from '@sojourn/runtime/time-slices';
import { type BrokerConnection, readPayload } from '@sojourn/sources/mqtt/broker';
import type { Refusal } from '@sojourn/sources/push/protocol';
import { publishFixes } from '@sojourn/tracking';
import { LRUCache } from 'lru-cache';
import { Allowance, BYTES_PER_FIX } from '../push/allowance.ts';

const FLOOD_PAUSE_MS = SECOND;
const MAX_CACHED_ALLOWANCES = 10_000;

const takenFixes = counter('mqtt_fixes_total', 'Fixes taken from MQTT brokers and made durable.');
/** An allowance outlasts a connection, or reconnecting would renew it. */
const allowances = new LRUCache<string, Allowance>({ max: MAX_CACHED_ALLOWANCES, memoMethod: () => new Allowance() });

export interface Batch {
  fixes: Omit<Fix, 'received'>[];
  /** Encrypted messages that the source's key does not open. */
  unopened: string[];
}

/** What has come since the source's row was last written. */
export interface Tally {
  lastFixAt?: number;
  refusals: Map<Refusal, number>;
}

export function withTally(source: PolledSource, { lastFixAt, refusals }: Tally, now: number): PolledSource {
  return {
    ...source,
    lastFixAt: lastFixAt === undefined ? source.lastFixAt : Math.max(source.lastFixAt ?? 0, lastFixAt),
    refusals: withRefusals(source.refusals, refusals, now),
  };
}

/** Turns one source's messages into durable fixes, under the limits of a phone. */
export class Intake {
  readonly #platform: Platform;
  readonly #userId: string;
  readonly #sourceId: string;
  readonly #connection: BrokerConnection;
  #tally: Tally = { refusals: new Map() };

  constructor(platform: Platform, userId: string, sourceId: string, connection: BrokerConnection) {
    this.#platform = platform;
    this.#userId = userId;
    this.#sourceId = sourceId;
    this.#connection = connection;
  }

  /** Slows a flood down, which leaves it with the broker. */
  async read(payloads: (Buffer | string)[], signal: AbortSignal): Promise<Batch> {
    const allowance = allowances.memo(this.#sourceId);
    if (allowance.isSpent) this.#refuse('too-fast');
    while (allowance.isSpent) await sleep(FLOOD_PAUSE_MS, undefined, { signal });
    const batch: Batch = { fixes: [], unopened: [] };
    for (const payload of payloads) {
      if (payloads.length > 1 && isSliceOver()) await nextSlice(this.#userId);
      const { readings, refusals, unopened } = readPayload(payload, this.#connection, this.#platform.clock.now());
      allowance.spend(Math.max(1, payload.length / BYTES_PER_FIX));
      for (const reading of readings) batch.fixes.push({ ...reading, device: this.#sourceId });
      for (const reason of refusals) this.#refuse(reason);
      if (unopened !== undefined) batch.unopened.push(unopened);
    }
    return batch;
  }

  /** Can be called again after a failure. */
  async store({ fixes, unopened }: Batch): Promise<void> {
    const received = this.#platform.clock.now();
    const stamped = fixes.map((fix) => ({ ...fix, received }));
    await publishFixes(this.#platform, this.#userId, stamped);
    takenFixes.inc(fixes.length);
    for (const { time } of fixes.splice(0))
      this.#tally.lastFixAt = Math.max(this.#tally.lastFixAt ?? 0, Math.min(time, received));
    for (const sealed of [...unopened]) {
      // One for which there is no room is dropped, since it would hold back every later message.
      await keepUnopened(this.#platform, this.#userId, this.#sourceId, sealed);
      unopened.shift();
    }
  }

  takeTally(): Tally {
    const tally = this.#tally;
    this.#tally = { ...tally, refusals: new Map() };
    return tally;
  }

  #refuse(reason: Refusal): void {
    const { refusals } = this.#tally;
    refusals.set(reason, (refusals.get(reason) ?? 0) + 1);
  }
}
