import { setImmediate } from 'node:timers/promises';
import type { KeptFix } from '@sojourn/core/detection/decision';
import { keptIn, type QuietZone } from '@sojourn/core/detection/quiet-zone';
import { MINUTE, SECOND } from '@sojourn/core/time/time';
import type { Platform } from '@sojourn/operations/open';
import { gauge } from '@sojourn/runtime/metrics';
import { packFix, unpackFix } from '@sojourn/tracking/history/packed-fix';
import type { QueuedInput } from '@sojourn/tracking/inputs';
import { Cohorts } from './cohorts.ts';
import { type Draft, Journal } from './journal.ts';
import { Load } from './load.ts';
import { allFinished } from './promises.ts';

/** About 800 MB. */
const MOST_FIXES = 8_000_000;
/** Sorting so many holds up the event loop for about 10 ms. */
const INPUTS_A_SPELL = 2000;
const LOOK_FOR_STRAYS_EVERY_MS = MINUTE;
/** A batch this small is no sign that its users have many fixes each. */
const SMALL_BATCH = 100;

const heldNow = gauge('fixes_held', 'Fixes that are stored, and wait to join their tracks.');

export interface HoldingOptions {
  /** How many users a second the sweep comes to. Nothing is held until inputs come twice as fast. */
  turnsASecond: number;
  /** Whether no other processor can have taken over a partition that this one is reading. */
  isSoleOwner: () => boolean;
}

/** What the turns of one batch ask and tell. */
export interface Held {
  /** In order. They go before the user's other inputs. */
  heldOf(userId: string): KeptFix[];
  /** In place of a turn, for a user with none held and a zone in their track. It takes all the inputs or none. */
  hold: ((userId: string, zone: QuietZone, inputs: QueuedInput[]) => boolean) | undefined;
  /** Once all of a user's inputs are finished with. */
  release(userId: string, zone: QuietZone | undefined): void;
}

type TakeTurns = (inputsByUser: Map<string, QueuedInput[]>, held: Held) => Promise<void>;

/**
 * Holds back fixes that cannot lead to a check-in, so that several share one read and write of their user's track.
 * They go first in that user's next turn. A sweep comes round to every cohort of users in turn, and forces one.
 * Only one call may be in progress at a time.
 */
export class Holding {
  readonly #options: HoldingOptions;
  readonly #journal: Journal;
  readonly #cohorts: Cohorts;
  readonly #load = new Load();
  #owned: number[] = [];
  #straysSoughtAt = 0;
  #passedAt = 0;

  constructor(platform: Platform, options: HoldingOptions) {
    this.#options = options;
    this.#journal = new Journal(platform);
    this.#cohorts = new Cohorts(platform.queue.partitions, options.turnsASecond);
  }

  /** The sweep moves only with batches, so it now needs one, if only an empty one. */
  get isOverdue(): boolean {
    return !this.#journal.isEmpty && performance.now() > this.#passedAt + SECOND;
  }

  /** Must have finished before any message of a newly gained partition is handled. */
  async own(partitions: number[]): Promise<void> {
    for (let partition = 0; partition < this.#cohorts.partitions; partition++) {
      if (partitions.includes(partition)) continue;
      this.#journal.disown(partition);
      this.#cohorts.forgetPartition(partition);
    }
    this.#owned = this.#owned.filter((partition) => partitions.includes(partition));
    const gained = partitions.filter((partition) => !this.#owned.includes(partition));
    await allFinished(gained.map((partition) => this.#adopt(partition)));
    this.#owned = partitions;
    heldNow.set(this.#cohorts.totals().held);
  }

  /** Counts the inputs, once each is stored as held or has had its turn. Safe to repeat after a failure. */
  async pass(inputs: () => Iterable<QueuedInput>, publishedAt: number, takeTurns: TakeTurns): Promise<number> {
    const { turnsASecond, isSoleOwner } = this.#options;
    const { users, room } = this.#cohorts.totals();
    // Where a batch has many fixes for each user, they share a turn as it is.
    const pays = this.#load.inputsASecond >= 2 * turnsASecond && this.#load.lastBatch <= 2 * users + SMALL_BATCH;
    this.#passedAt = Number.POSITIVE_INFINITY;
    try {
      this.#cohorts.sweepUpTo(publishedAt, users);
      const draft = pays && room < MOST_FIXES ? this.#journal.draft(this.#cohorts.steps) : undefined;
      const count = await this.#sortAndTake(inputs(), draft, takeTurns).finally(() => draft?.finish());
      this.#load.note(count, publishedAt);
      this.#cohorts.forgetSwept();
      // A successor may have read the journal before this write, and will never see messages that are acked now.
      if (draft && !isSoleOwner()) {
        await this.#sortAndTake(inputs(), undefined, takeTurns);
        await draft.withdraw();
      }
      await this.#adoptStrays(publishedAt);
      heldNow.set(this.#cohorts.totals().held);
      await this.#journal.removeUpTo(this.#cohorts.steps - this.#cohorts.stepsARound);
      return count;
    } finally {
      this.#passedAt = performance.now();
    }
  }

  /** With no draft, nothing more is held. */
  async #sortAndTake(inputs: Iterable<QueuedInput>, draft: Draft | undefined, takeTurns: TakeTurns): Promise<number> {
    const urgent = new Map<string, QueuedInput[]>();
    let sorted = 0;
    for (const input of inputs) {
      if (++sorted % INPUTS_A_SPELL === 0) await setImmediate();
      const [userId] = input;
      const own = urgent.get(userId);
      if (own) own.push(input);
      else if (!draft || !this.#hold(userId, this.#cohorts.of(userId).zoneOf(userId), [input], draft))
        urgent.set(userId, [input]);
    }
    for (const userId of this.#cohorts.sweptUsers()) if (!urgent.has(userId)) urgent.set(userId, []);
    await takeTurns(urgent, {
      heldOf: (userId) => this.#cohorts.heldOf(userId),
      hold: draft && ((userId, zone, own) => this.#hold(userId, zone, own, draft)),
      release: (userId, zone) => this.#cohorts.of(userId).release(userId, zone),
    });
    return sorted;
  }

  #hold(userId: string, zone: QuietZone | undefined, inputs: QueuedInput[], draft: Draft): boolean {
    if (!zone) return false;
    const fixes: KeptFix[] = [];
    for (const [, input] of inputs) {
      const fix = Array.isArray(input) ? keptIn(zone, unpackFix(input)) : undefined;
      if (!fix) return false;
      zone.after = fix.time;
      fixes.push(fix);
    }
    this.#cohorts.of(userId).add(userId, fixes, zone);
    for (const fix of fixes) draft.add([userId, packFix(fix)]);
    return true;
  }

  async #adopt(partition: number): Promise<void> {
    for await (const fixes of this.#journal.adopt(partition, this.#cohorts.steps)) {
      for (const [userId, fix] of fixes) this.#cohorts.of(userId).add(userId, [unpackFix(fix)]);
    }
  }

  /** So that no row is left for good. */
  async #adoptStrays(now: number): Promise<void> {
    if (Math.abs(now - this.#straysSoughtAt) < LOOK_FOR_STRAYS_EVERY_MS || !this.#options.isSoleOwner()) return;
    for (const partition of this.#owned)
      if (await this.#journal.hasUnknownRows(partition)) await this.#adopt(partition);
    this.#straysSoughtAt = now;
  }
}
