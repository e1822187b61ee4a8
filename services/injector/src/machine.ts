import { MINUTE, SECOND } from '@sojourn/core/time/time';
import { openSecrets } from '@sojourn/delivery/destinations/connection';
import { type Delivery, type Destination, deliveries } from '@sojourn/delivery/tables';
import type { Platform } from '@sojourn/platform/platform';
import { UnavailableError } from '@sojourn/runtime/errors';
import type { Key, Row } from '@sojourn/store/table';
import { attempt, settle } from './attempt.ts';
import { judge, type Step } from './judge.ts';
import { Lanes, type Route } from './lanes.ts';
import { readSituation, type Situation } from './situation.ts';
import { postponed, released } from './transitions.ts';

/** After a longer wait in line, the checks are made again. */
const CHECKS_GOOD_FOR_MS = SECOND;

/** Takes due deliveries one step further each. Any number of these may be offered the same delivery. */
export class Machine {
  readonly #platform: Platform;
  readonly #lanes = new Lanes();
  readonly #inHand = new Map<string, Promise<void>>();
  #stopping = false;

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  get inHand(): number {
    return this.#inHand.size;
  }

  /** Starts on a delivery that is not in hand already. Whatever fails, the delivery stays due. */
  offer(key: Key | Row<Delivery>): void {
    if (this.#stopping || this.#inHand.has(key.id)) return;
    const work = this.#advance(key)
      .catch((error) => this.#setAside(key, error))
      .finally(() => this.#inHand.delete(key.id));
    this.#inHand.set(key.id, work);
  }

  /** Lets the attempts in flight end, and starts no more. */
  async stop(): Promise<void> {
    this.#stopping = true;
    await Promise.all(this.#inHand.values());
  }

  async #advance(key: Key | Row<Delivery>): Promise<void> {
    const platform = this.#platform;
    const row = 'value' in key ? key : await platform.store.row(deliveries, key.owner, key.id);
    if (!row || row.value.dueAt === null || row.value.dueAt > Date.now()) return;
    const judged = await this.#judge(row);
    if (!judged) return;
    const { situation, next } = judged;
    const judgedAt = Date.now();
    const running = this.#lanes.run(this.#routeOf(situation, next.destination), async () => {
      if (this.#stopping) return;
      const fresh = Date.now() - judgedAt > CHECKS_GOOD_FOR_MS ? await this.#judge(row) : judged;
      if (fresh) await attempt(platform, row, fresh.situation, fresh.next);
    });
    await (running ??
      settle(platform, row, situation, postponed(situation.delivery, 'It is waiting its turn.', judgedAt)));
  }

  /** A delivery that always breaks would otherwise stay at the head of the due index, and crowd out the rest. */
  async #setAside({ owner, id }: Key, err: unknown): Promise<void> {
    const { store, log } = this.#platform;
    log.warn({ err, delivery: id }, 'A delivery was left to be taken up again');
    if (err instanceof UnavailableError) return;
    const now = Date.now();
    const later = (found?: Delivery): Delivery | undefined =>
      found?.dueAt && found.dueAt <= now ? { ...found, dueAt: now + MINUTE } : undefined;
    await store.update(deliveries, owner, id, later).catch(() => {});
  }

  /** Gives the attempt to make. Where there is none, it has stored the verdict. */
  async #judge(row: Row<Delivery>): Promise<{ situation: Situation; next: Step } | undefined> {
    const platform = this.#platform;
    const situation = await readSituation(platform, { ...row, value: released(row.value) });
    if (!situation) return void (await platform.store.remove(deliveries, row.owner, row.id));
    const verdict = judge(situation, Date.now());
    if ('step' in verdict) return { situation, next: verdict };
    await settle(platform, row, situation, verdict.becomes);
    return undefined;
  }

  #routeOf({ kind, user }: Situation, destination: Destination): Route {
    const target = kind.host?.(openSecrets(this.#platform, user.id, destination).settings)?.target;
    const server = `${destination.kind} ${target?.host} ${target?.port}`;
    return { server, destinationId: destination.id, maxConnections: kind.maxConnections };
  }
}
