import { setTimeout as sleep } from 'node:timers/promises';
import { DAY, MINUTE } from '@sojourn/core/time';
import type { Platform } from '@sojourn/platform';
import { batched } from '@sojourn/runtime/batched';
import type { Clock } from '@sojourn/runtime/clock';
import { groupBy } from '@sojourn/runtime/collections';
import type { HostGuard } from '@sojourn/runtime/host-guard';
import { createHttpClient } from '@sojourn/runtime/http-client';
import { memoize } from '@sojourn/runtime/memoize';
import { type Answered, ask, type Connection } from '@sojourn/sources/poll/ask';
import type { Question } from '@sojourn/sources/poll/tracker';
import { LRUCache } from 'lru-cache';
import { providerOf, type Quota, quotasOf, usageAt } from './quotas.ts';
import type { Provider } from './tables.ts';
import { changeProvider } from './turns.ts';

const BLOCKED_TOPIC = 'provider-blocked';
/** For a 429 that does not say how long to wait. */
const DEFAULT_BLOCK_MS = MINUTE;
const LONGEST_BLOCK_MS = DAY;
const SLOTS_PER_CALL = 2000;
const MAX_CACHED_BLOCKS = 1000;

interface SlotRequest {
  provider: string;
  deadline: number;
}

type Slots = (number | undefined)[];

function takeSlots(state: Provider, quota: Quota, requests: SlotRequest[], now: number): [Provider | undefined, Slots] {
  let nextSlotAt = Math.max(now, state.nextSlotAt, state.blockedUntil);
  const slots = requests.map(({ deadline }) => {
    const slot = nextSlotAt;
    if (slot > deadline) return undefined;
    nextSlotAt += quota.spacingMs;
    return slot;
  });
  const taken = slots.filter((slot) => slot !== undefined).length;
  const usage = usageAt(state, now);
  return [
    taken > 0 ? { ...state, nextSlotAt, usage: { ...usage, requests: usage.requests + taken } } : undefined,
    slots,
  ];
}

/**
 * The only way to a polled server. Each request takes a slot from the provider's row, which all processes share, and
 * is sent at that moment or not at all. Slots are evenly spaced, so no window of the server's can hold too many.
 */
class Gate {
  readonly #platform: Platform;
  readonly #clock: Clock;
  readonly #clientOf = memoize(createHttpClient);
  readonly #blockedUntil = new LRUCache<string, number>({ max: MAX_CACHED_BLOCKS });
  readonly #reserve = batched((requests: SlotRequest[]) => this.#reserveAll(requests), SLOTS_PER_CALL);

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#clock = platform.clock;
    platform.queue.listen(BLOCKED_TOPIC, (text) => this.#blockedUntil.set(...(JSON.parse(text) as [string, number])));
  }

  /** Undefined where the request could not be sent by `deadline`, or `signal` aborted before it was. */
  async ask<Answer>(
    connection: Connection,
    question: Question<Answer>,
    { guard, deadline, signal }: { guard: HostGuard; deadline: number; signal?: AbortSignal },
  ): Promise<(Answered<Answer> & { sentAt: number }) | undefined> {
    const provider = providerOf(connection.url);
    const { graceMs } = quotasOf(this.#platform.config)(provider);
    for (;;) {
      const [slot] = await this.#reserve([{ provider, deadline }]);
      if (slot === undefined) return undefined;
      if (slot > this.#clock.now()) await sleep(slot - this.#clock.now(), undefined, { signal }).catch(() => {});
      const sentAt = this.#clock.now();
      if (signal?.aborted || sentAt > deadline) return undefined;
      if (sentAt > slot + graceMs || sentAt < (this.#blockedUntil.get(provider) ?? 0)) continue;
      const answered = await ask(this.#clientOf(guard), connection, question, this.#clock);
      if (!answered.ok && answered.cause === 'throttled') await this.#block(provider, answered.retryAfterMs);
      return { ...answered, sentAt };
    }
  }

  async #reserveAll(requests: SlotRequest[]): Promise<Slots> {
    const slots = new Map<SlotRequest, number | undefined>();
    await Promise.all(
      Array.from(
        groupBy(requests, ({ provider }) => provider),
        async ([provider, group]) => {
          const quota = quotasOf(this.#platform.config)(provider);
          const take = (state: Provider): [Provider | undefined, Slots] =>
            takeSlots(state, quota, group, this.#clock.now());
          const taken = await changeProvider(this.#platform.store, provider, take);
          for (const [index, request] of group.entries()) slots.set(request, taken[index]);
        },
      ),
    );
    return requests.map((request) => slots.get(request));
  }

  /** The announcement stops other processes from using slots that they have reserved already. */
  async #block(provider: string, waitMs = DEFAULT_BLOCK_MS): Promise<void> {
    const { store, queue } = this.#platform;
    const blockedUntil = this.#clock.now() + Math.min(waitMs, LONGEST_BLOCK_MS);
    this.#blockedUntil.set(provider, blockedUntil);
    await Promise.all([
      queue.announce(BLOCKED_TOPIC, JSON.stringify([provider, blockedUntil])),
      changeProvider(store, provider, (state) => [
        state.blockedUntil < blockedUntil ? { ...state, blockedUntil } : undefined,
        undefined,
      ]),
    ]);
  }
}

export const gateOf = memoize((platform: Platform) => new Gate(platform));
