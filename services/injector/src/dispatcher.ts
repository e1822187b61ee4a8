import { MINUTE, SECOND } from '@sojourn/core/time';
import { deliveries, openSecrets, reportInternalError } from '@sojourn/delivery';
import { inTransaction, type Platform } from '@sojourn/platform';
import { UnavailableError } from '@sojourn/runtime/errors';
import type { Key } from '@sojourn/store';
import { type DueAttempt, makeAttempt, postpone } from './attempt.ts';
import { ConnectionLimiter, type Route } from './connection-limiter.ts';
import { readDeliveryContext } from './delivery-context.ts';
import { judge } from './judge.ts';
import { saveDelivery } from './save-delivery.ts';
import { withoutExpiredLease } from './transitions.ts';

/** A delivery that has waited longer than this for a connection is judged again. */
const VERDICT_VALID_MS = SECOND;

/** Takes due deliveries one step further each. Any number of dispatchers may be offered the same delivery. */
export class DeliveryDispatcher {
  readonly #platform: Platform;
  readonly #limiter = new ConnectionLimiter();
  readonly #inFlight = new Map<string, Promise<void>>();
  #stopping = false;

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  get inFlight(): number {
    return this.#inFlight.size;
  }

  /** Starts on a delivery that is not in flight already. Whatever fails, the delivery is taken up again. */
  offer({ owner, id }: Key): void {
    if (this.#stopping || this.#inFlight.has(id)) return;
    const work = this.#advance(owner, id)
      .catch((error) => this.#retryLater(owner, id, error))
      .catch((err) => this.#platform.log.warn({ err, delivery: id }, 'An error in a delivery could not be recorded'))
      .finally(() => this.#inFlight.delete(id));
    this.#inFlight.set(id, work);
  }

  /** Lets the attempts in flight end, and starts no more. */
  async stop(): Promise<void> {
    this.#stopping = true;
    await Promise.all(this.#inFlight.values());
  }

  async #advance(ownerId: string, id: string): Promise<void> {
    const { clock } = this.#platform;
    const due = await this.#judge(ownerId, id);
    if (!due) return;
    const judgedAt = clock.now();
    const running = this.#limiter.run(this.#routeOf(due), async () => {
      if (this.#stopping) return;
      const fresh = clock.now() - judgedAt > VERDICT_VALID_MS ? await this.#judge(ownerId, id) : due;
      if (fresh) await makeAttempt(this.#platform, fresh);
    });
    await (running ?? postpone(this.#platform, due, 'It is waiting its turn.'));
  }

  /**
   * Gives the attempt to make. Where there is none, it has committed the verdict. The context is read outside the
   * transaction, since checking its six rows would multiply the cost of each postponement in a backlog.
   */
  async #judge(ownerId: string, id: string): Promise<DueAttempt | undefined> {
    const { store, clock } = this.#platform;
    const row = await store.row(deliveries, ownerId, id);
    if (!row || row.value.dueAt === null || row.value.dueAt > clock.now()) return undefined;
    const context = await readDeliveryContext(this.#platform, ownerId, withoutExpiredLease(row.value));
    if (!context) return void (await store.remove(deliveries, ownerId, id));
    const verdict = judge(context, clock.now());
    if ('step' in verdict) return { ...verdict, row, context };
    await inTransaction(this.#platform, async (transaction) => {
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
    const delivery = await store.update(deliveries, ownerId, id, (found) =>
      found?.dueAt && found.dueAt <= now ? { ...found, dueAt: now + MINUTE } : undefined,
    );
    if (delivery && (delivery.post.checkIn || delivery.post.news))
      await reportInternalError(this.#platform, ownerId, delivery.destination);
  }

  #routeOf({ context: { kind, owner }, destination }: DueAttempt): Route {
    const target = kind.host?.(openSecrets(this.#platform, owner.id, destination).settings)?.target;
    const server = `${destination.kind} ${target?.host} ${target?.port}`;
    return { server, destinationId: destination.id, maxConnections: kind.maxConnections };
  }
}
