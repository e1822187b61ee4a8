import { setTimeout as sleep } from 'node:timers/promises';
import { getUser, guardFor } from '@sojourn/accounts';
import { HOUR, SECOND } from '@sojourn/core/time';
import { dismissDeviceNotices } from '@sojourn/delivery';
import { connectionOf, type PolledSource, polledSources, SUBSCRIPTION_LEASE_MS } from '@sojourn/devices';
import { inTransaction, type Platform } from '@sojourn/platform';
import { repeat } from '@sojourn/runtime/repeat';
import { derivedId } from '@sojourn/runtime/tokens';
import { clearSession, receive, type Session } from '@sojourn/sources/mqtt/session';
import type { Failure } from '@sojourn/sources/poll/ask';
import type { MQTT_KIND } from '@sojourn/sources/poll/trackers';
import { type Findings, type Polled, saveFindings } from '../poll/health.ts';
import type { Claim } from '../poll/poll.ts';
import { afterBrokerFailure, whileListening } from './health.ts';
import { Intake, withTally } from './intake.ts';

const RENEW_EVERY_MS = 2 * SECOND;
const RETRY_MS = SECOND;
/**
 * A connection that is quiet for this long is made anew. Mosquitto 2.0 counts each message that it drops for its size as
 * unacked until then, and after enough of them sends nothing.
 */
const LONGEST_QUIET_MS = HOUR;

/** Whether the subscription goes on, passes to another holder or other settings, or ends together with its session. */
type Standing = 'held' | 'handed-on' | 'ended';

/**
 * Every broker must accept 23 letters and digits. Resuming, or another topic, gives another id, so what an old session
 * holds is never read, even if it could not be cleared.
 */
export function clientIdOf({ id, device, startedAt = 0 }: PolledSource): string {
  return `sojourn${derivedId(id, startedAt, device)}`.slice(0, 23);
}

function hasSameSettings(a: PolledSource, b: PolledSource): boolean {
  return a.status === b.status && a.secret === b.secret && clientIdOf(a) === clientIdOf(b);
}

/** One connection to a broker, under a lease in the source's row. Once it ends, the scheduler hands the source out again. */
class Subscription {
  readonly #platform: Platform;
  readonly #claim: Claim;
  readonly #session: Session;
  readonly #intake: Intake;
  readonly #ending = new AbortController();
  #standing: Standing = 'held';
  /** Since when messages have been taken without a break. Undefined until the broker confirms the subscription. */
  #listeningSince: number | undefined;
  #heardAt = 0;

  constructor(platform: Platform, claim: Claim<typeof MQTT_KIND>) {
    const { userId, source, guard } = claim;
    const connection = connectionOf(platform.vault, userId, source);
    this.#platform = platform;
    this.#claim = claim;
    this.#session = { guard, connection, clientId: clientIdOf(source), topic: source.device };
    this.#intake = new Intake(platform, userId, source.id, connection);
  }

  end(): void {
    this.#ending.abort();
  }

  async run(): Promise<void> {
    const { log, clock } = this.#platform;
    const renewing = repeat({ name: 'Renewing a subscription', everyMs: RENEW_EVERY_MS, log }, () => this.#renew());
    const failure = await receive(this.#session, {
      signal: this.#ending.signal,
      take: (payloads) => this.#take(payloads),
      onSubscribed: () => {
        this.#listeningSince = clock.now();
        // Shows it at once. If this fails, the next renewal does.
        this.#renew().catch(() => {});
      },
    });
    this.end();
    await renewing.stop();
    await this.#check();
    // Before the lease goes, as the next holder may reach the same broker at another address.
    if (this.#standing === 'ended') await clearSession(this.#session);
    await this.#release(failure);
  }

  /** Tries until the batch is durable, so that no later message overtakes it. */
  async #take(payloads: (Buffer | string)[]): Promise<void> {
    const { signal } = this.#ending;
    this.#heardAt = this.#platform.clock.now();
    const batch = await this.#intake.read(payloads, signal);
    for (let tries = 1; ; tries++) {
      try {
        await this.#check();
        signal.throwIfAborted();
        return await this.#intake.store(batch);
      } catch (err) {
        signal.throwIfAborted();
        if (tries === 1) this.#platform.log.warn({ err }, "A broker's messages wait, as they cannot be stored");
        this.#listeningSince &&= this.#platform.clock.now();
        await sleep(RETRY_MS, undefined, { signal });
      }
    }
  }

  async #check(): Promise<void> {
    const standing = await this.#readStanding();
    if (standing === 'held') return;
    this.#standing = standing;
    this.end();
  }

  async #readStanding(): Promise<Standing> {
    const { store } = this.#platform;
    const { userId, source, guard } = this.#claim;
    const [stored, user] = await Promise.all([store.get(polledSources, userId, source.id), getUser(store, userId)]);
    if (!stored || !user || user.suspended || stored.status === 'paused') return 'ended';
    if (clientIdOf(stored) !== this.#session.clientId) return 'ended';
    if (stored.holder !== source.holder) return 'handed-on';
    if (stored.url !== source.url) return 'ended';
    return hasSameSettings(stored, source) && guardFor(this.#platform, user) === guard ? 'held' : 'handed-on';
  }

  async #renew(): Promise<void> {
    await this.#check();
    const since = this.#listeningSince;
    if (since !== undefined && this.#platform.clock.now() - Math.max(since, this.#heardAt) > LONGEST_QUIET_MS)
      this.end();
    await this.#save(
      (now) => ({ phase: 'resting', dueAt: now + SUBSCRIPTION_LEASE_MS }),
      (polled, now) => (since === undefined ? {} : { subscribed: true, ...whileListening(polled, now - since, now) }),
    );
  }

  #release(failure: Failure | undefined): Promise<void> {
    return this.#save(
      (now) => ({ holder: undefined, subscribed: undefined, dueAt: now }),
      (polled, now) => (failure ? afterBrokerFailure(polled, failure, now) : {}),
    );
  }

  /** If the user has changed the source meanwhile, the verdict on the old settings is left out. */
  #save(lease: (now: number) => Findings, judge: (polled: Polled, now: number) => Findings): Promise<void> {
    const { userId, source } = this.#claim;
    const tally = this.#intake.takeTally();
    return inTransaction(this.#platform, async (transaction) => {
      const stored = await transaction.store.get(polledSources, userId, source.id);
      if (!stored || stored.holder !== source.holder) return;
      const now = transaction.clock.now();
      const polled: Polled = { userId, source: withTally(stored, tally, now), notices: [] };
      const verdict = hasSameSettings(stored, source) && judge(polled, now);
      await saveFindings(transaction, polled, { ...lease(now), lastPolledAt: now, ...verdict });
      const wrongKeyAt = stored.refusals?.['wrong-key']?.lastAt ?? 0;
      if (wrongKeyAt > (stored.lastFixAt ?? 0) && wrongKeyAt <= (polled.source.lastFixAt ?? 0))
        await dismissDeviceNotices(transaction.store, userId, source.id, ['wrong-key']);
    });
  }
}

/** Resolves once the subscription has ended, and its lease is given up. */
export async function subscribe(
  platform: Platform,
  claim: Claim<typeof MQTT_KIND>,
  signal: AbortSignal,
): Promise<void> {
  const subscription = new Subscription(platform, claim);
  const end = (): void => subscription.end();
  if (signal.aborted) end();
  signal.addEventListener('abort', end);
  await subscription.run().finally(() => signal.removeEventListener('abort', end));
}
