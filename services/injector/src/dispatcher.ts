import { MINUTE, SECOND } from '@sojourn/core/time';
import { type Delivery, deliveries, openSecrets, reportInternalError } from '@sojourn/delivery';
import type { Platform } from '@sojourn/platform';
import { UnavailableError } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import type { Key, Row } from '@sojourn/store';
import { type DueAttempt, makeAttempt, postpone } from './attempt.ts';
import { ConnectionLimiter, type Route } from './connection-limiter.ts';
import { earlierKeyOf, readDeliveryContext } from './delivery-context.ts';
import { DestinationLines } from './destination-lines.ts';
import { inTransactionFrom } from './from-row.ts';
import { judge } from './judge.ts';
import { saveDelivery } from './save-delivery.ts';
import { withoutExpiredLease } from './transitions.ts';

/** A delivery that has waited longer than this for a connection is judged again. */
const VERDICT_VALID_MS = SECOND;
const SWEEP_ROWS = 1000;
/** With more than this being judged or sent, further deliveries wait in the store. */
const MOST_UNDER_WAY = 20_000;

/** Takes due deliveries one step further each. Any number of dispatchers may be offered the same delivery. */
export class DeliveryDispatcher {
  readonly #platform: Platform;
  readonly #lines = new DestinationLines();
  readonly #limiter = new ConnectionLimiter();
  /** Those that are in line or under way. */
  readonly #inFlight = new Map<string, Promise<void>>();
  readonly #reading = new Set<Promise<void>>();
  #underWay = 0;
  #stopping = false;

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  get inFlight(): number {
    return this.#inFlight.size + this.#reading.size;
  }

  /** Starts on a delivery that is not in flight already. Whatever fails, the delivery is taken up again. */
  offer({ owner, id }: Key): void {
    if (this.#stopping || this.#inFlight.has(id) || this.#underWay > MOST_UNDER_WAY) return;
    const reading = this.#platform.store
      .row(deliveries, owner, id)
      .then((row) => row && this.#admit(row, false))
      .catch((error) => this.#retryLater(owner, id, error))
      .finally(() => this.#reading.delete(reading));
    this.#reading.add(reading);
  }

  /** Takes up retries, leases that ran out, deliveries whose message was lost, and the next part of each backlog. */
  async sweep(): Promise<void> {
    if (this.#underWay > MOST_UNDER_WAY) return;
    const { store, clock } = this.#platform;
    const [upTo, crowded] = [clock.now(), this.#lines.crowded()];
    const refilled = crowded.map(async ({ destinationId, wanted: limit }) => {
      const rows = await store.due(deliveries, { upTo, limit, where: { destinationId } });
      for (const row of rows) this.#admit(row, true);
      if (rows.length < limit) this.#lines.endBacklog(destinationId);
    });
    // Deliveries that are in line are still due, and must not fill the page.
    const where = { destinationId: { nin: crowded.map(({ destinationId }) => destinationId) } };
    const others = store.due(deliveries, { upTo, limit: SWEEP_ROWS + this.#inFlight.size, where }).then((rows) => {
      for (const row of rows) this.#admit(row, false);
    });
    await allFinished([others, ...refilled]);
  }

  /** Lets the attempts in flight end, and starts no more. */
  async stop(): Promise<void> {
    this.#stopping = true;
    await Promise.all([...this.#reading, ...this.#inFlight.values()]);
  }

  /** The row may be stale by its turn, as every write checks its version. */
  #admit(row: Row<Delivery>, isFromBacklog: boolean): void {
    const { owner, id, value } = row;
    if (this.#stopping || this.#inFlight.has(id) || !this.#isDue(value)) return;
    const turn = {
      destinationId: value.destination.id,
      isBulk: value.post.news?.person.externalId !== undefined,
      isFromBacklog,
      // The delivery that it follows may be offered later in this tick.
      after: Promise.resolve().then(() => this.#inFlight.get(earlierKeyOf(owner, value) ?? '')),
    };
    const work = this.#lines.join(turn, () => this.#takeTurn(row))?.finally(() => this.#inFlight.delete(id));
    if (work) this.#inFlight.set(id, work);
  }

  #isDue({ dueAt }: Delivery): boolean {
    return dueAt !== null && dueAt <= this.#platform.clock.now();
  }

  /** Says whether the destination took it. */
  async #takeTurn(row: Row<Delivery>): Promise<boolean | undefined> {
    if (this.#stopping) return false;
    this.#underWay++;
    try {
      return await this.#advance(row);
    } catch (error) {
      await this.#retryLater(row.owner, row.id, error);
      return false;
    } finally {
      this.#underWay--;
    }
  }

  async #advance(row: Row<Delivery>): Promise<boolean | undefined> {
    const { clock } = this.#platform;
    const due = await this.#judge(row);
    if (!due) return false;
    const judgedAt = clock.now();
    const running = this.#limiter.run(this.#routeOf(due), async () => {
      if (this.#stopping) return false;
      const fresh = clock.now() - judgedAt > VERDICT_VALID_MS ? await this.#judge(row) : due;
      return fresh !== undefined && makeAttempt(this.#platform, fresh);
    });
    return running ?? postpone(this.#platform, due, 'It is waiting its turn.').then(() => false);
  }

  /**
   * Gives the attempt to make. Where there is none, it has committed the verdict. The context is read outside the
   * transaction, since checking its six rows would multiply the cost of each postponement.
   */
  async #judge(row: Row<Delivery>): Promise<DueAttempt | undefined> {
    const { store, clock } = this.#platform;
    const { owner: ownerId, id } = row;
    const context = await readDeliveryContext(this.#platform, ownerId, withoutExpiredLease(row.value));
    if (!context) return void (await store.remove(deliveries, ownerId, id));
    const verdict = judge(context, clock.now());
    if ('step' in verdict) return { ...verdict, row, context };
    await inTransactionFrom(this.#platform, row, async (transaction) => {
      if ((await transaction.store.row(deliveries, ownerId, id))?.version !== row.version) return;
      if (verdict.becomes) await saveDelivery(transaction, context.owner, context.delivery, verdict.becomes);
      else await transaction.store.remove(deliveries, ownerId, id);
    });
    return undefined;
  }

  /**
   * A delivery that always throws would otherwise stay at the head of the due index, and crowd out the rest. The notice
   * commits apart from the wait, as it may be what failed. If it is lost, the next try makes it again.
   */
  async #retryLater(ownerId: string, id: string, err: unknown): Promise<void> {
    const { store, clock, log } = this.#platform;
    log.warn({ err, delivery: id }, 'A delivery was left to be taken up again');
    if (err instanceof UnavailableError) return;
    const now = clock.now();
    try {
      const delivery = await store.update(deliveries, ownerId, id, (found) =>
        found?.dueAt && found.dueAt <= now ? { ...found, dueAt: now + MINUTE } : undefined,
      );
      if (delivery && (delivery.post.checkIn || delivery.post.news))
        await reportInternalError(this.#platform, ownerId, delivery.destination);
    } catch (err) {
      log.warn({ err, delivery: id }, 'An error in a delivery could not be recorded');
    }
  }

  #routeOf({ context: { kind, owner }, destination }: DueAttempt): Route {
    const target = kind.host?.(openSecrets(this.#platform, owner.id, destination).settings)?.target;
    const server = `${destination.kind} ${target?.host} ${target?.port}`;
    return { server, maxConnections: kind.maxConnections };
  }
}
