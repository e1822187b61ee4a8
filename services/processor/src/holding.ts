import { setImmediate } from 'node:timers/promises';
import type { KeptFix } from '@sojourn/core/decision';
import { keptIn, type QuietZone } from '@sojourn/core/quiet-zone';
import { MINUTE, SECOND } from '@sojourn/core/time';
import { packFix, unpackFix } from '@sojourn/domain/history/packed-fix';
import type { Platform } from '@sojourn/domain/platform';
import { partitionOf, type QueuedInput } from '@sojourn/domain/tracking/inputs';
import { gauge } from '@sojourn/runtime/metrics';
import { Cohort } from './cohort.ts';
import { type Draft, Journal } from './journal.ts';
import { Load } from './load.ts';
import { allFinished } from './promises.ts';

/** So that a million users come due about a thousand at a time. */
const LEAST_COHORTS = 1024;
/** About 700 MB. */
const MOST_FIXES = 8_000_000;
/** A sweep that has fallen behind catches up over several batches. */
const MOST_USERS_A_SWEEP = 20_000;
/** Sorting so many holds up the event loop for about 10 ms. */
const INPUTS_A_SPELL = 2000;
const LONGEST_ROUND_MS = 10 * MINUTE;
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
  heldOf(userId: string): QueuedInput[];
  /** In place of a turn, for a user with none held and a zone in their track. It takes all the inputs or none. */
  hold: ((userId: string, zone: QuietZone, inputs: QueuedInput[]) => boolean) | undefined;
  /** Once all of a user's inputs are finished with. */
  restart(userId: string, zone: QuietZone | undefined): void;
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
  readonly #partitions: number;
  /** A multiple of the partitions, so that each cohort lies in one. */
  readonly #cohortCount: number;
  readonly #cohorts = new Map<number, Cohort>();
  /** Those that the sweep has passed, until their users have had their turns. */
  readonly #swept = new Map<number, Cohort>();
  readonly #load = new Load();
  #owned: number[] = [];
  /** How many cohorts have ever been swept, and when the next is due. */
  #sweepSteps = 0;
  #sweepDueAt = 0;
  #straysSoughtAt = 0;
  #passedAt = 0;

  constructor(platform: Platform, options: HoldingOptions) {
    this.#options = options;
    this.#journal = new Journal(platform);
    this.#partitions = platform.queue.partitions;
    this.#cohortCount = this.#partitions * Math.ceil(LEAST_COHORTS / this.#partitions);
  }

  /** The sweep moves only with batches, so it now needs one, if only an empty one. */
  get isOverdue(): boolean {
    return !this.#journal.isEmpty && performance.now() > this.#passedAt + SECOND;
  }

  /** Must have finished before any message of a newly gained partition is handled. */
  async own(partitions: number[]): Promise<void> {
    for (let partition = 0; partition < this.#partitions; partition++) {
      if (!partitions.includes(partition)) this.#disown(partition);
    }
    const gained = partitions.filter((partition) => !this.#owned.includes(partition));
    await allFinished(gained.map((partition) => this.#adopt(partition)));
    this.#owned = partitions;
    heldNow.set(this.#totals().held);
  }

  /** Counts the inputs, once each is stored as held or has had its turn. Safe to repeat after a failure. */
  async pass(inputs: () => Iterable<QueuedInput>, publishedAt: number, takeTurns: TakeTurns): Promise<number> {
    const { turnsASecond, isSoleOwner } = this.#options;
    const { users, room } = this.#totals();
    // Where a batch has many fixes for each user, they share a turn as it is.
    const pays = this.#load.inputsASecond >= 2 * turnsASecond && this.#load.lastBatch <= 2 * users + SMALL_BATCH;
    this.#passedAt = Number.POSITIVE_INFINITY;
    try {
      if (this.#swept.size === 0) this.#sweepUpTo(publishedAt, users);
      const draft = pays && room < MOST_FIXES ? this.#journal.draft(this.#sweepSteps) : undefined;
      const count = await this.#sortAndTake(inputs(), draft, takeTurns).finally(() => draft?.finish());
      this.#load.note(count, publishedAt);
      this.#swept.clear();
      // A successor may have read the journal before this write, and will never see messages that are acked now.
      if (draft && !isSoleOwner()) {
        await this.#sortAndTake(inputs(), undefined, takeTurns);
        await draft.withdraw();
      }
      await this.#adoptStrays(publishedAt);
      heldNow.set(this.#totals().held);
      await this.#journal.removeUpTo(this.#sweepSteps - this.#cohortCount);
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
      else if (!draft || !this.#hold(userId, this.#cohortOf(userId).zoneOf(userId), [input], draft))
        urgent.set(userId, [input]);
    }
    for (const cohort of this.#swept.values()) {
      for (const userId of cohort.usersWithFixes()) if (!urgent.has(userId)) urgent.set(userId, []);
    }
    await takeTurns(urgent, {
      heldOf: (userId) => this.#heldOf(userId),
      hold: draft && ((userId, zone, own) => this.#hold(userId, zone, own, draft)),
      restart: (userId, zone) => this.#cohortOf(userId).restart(userId, zone),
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
    this.#cohortOf(userId).add(userId, fixes, zone);
    for (const fix of fixes) draft.add([userId, packFix(fix)]);
    return true;
  }

  /** Some may be in the track already. The decision ignores those, as it does any fix that comes twice. */
  #heldOf(userId: string): QueuedInput[] {
    const swept = this.#swept.get(partitionOf(userId, this.#cohortCount))?.fixesOf(userId) ?? [];
    const fixes = swept.concat(this.#cohortOf(userId).fixesOf(userId));
    return fixes.sort((a, b) => a[0] - b[0]).map((fix) => [userId, fix]);
  }

  /**
   * It goes by the queue's time, as by the clock's it would take ever more of a processor that has fallen behind. Zones
   * go with their cohort, which bounds the harm where word of a changed place was lost.
   */
  #sweepUpTo(now: number, users: number): void {
    const roundMs = Math.min(LONGEST_ROUND_MS, (Math.max(1, users) * SECOND) / this.#options.turnsASecond);
    // At the start, or after a long quiet or a change of the clock, one round is all that is owed.
    const wasSetBack = this.#sweepDueAt > Math.max(now, Date.now()) + LONGEST_ROUND_MS;
    if (wasSetBack || this.#sweepDueAt < now - roundMs) this.#sweepDueAt = now - roundMs;
    const roundEnd = this.#sweepSteps + this.#cohortCount;
    for (let swept = 0; this.#sweepDueAt <= now && swept < MOST_USERS_A_SWEEP && this.#sweepSteps < roundEnd; ) {
      const index = this.#sweepSteps++ % this.#cohortCount;
      const cohort = this.#cohorts.get(index);
      if (cohort) this.#swept.set(index, cohort);
      this.#cohorts.delete(index);
      swept += cohort?.users ?? 0;
      this.#sweepDueAt += roundMs / this.#cohortCount;
    }
  }

  async #adopt(partition: number): Promise<void> {
    for await (const fixes of this.#journal.adopt(partition, this.#sweepSteps)) {
      for (const [userId, fix] of fixes) this.#cohortOf(userId).add(userId, [unpackFix(fix)]);
    }
  }

  /** So that no row is left for good. */
  async #adoptStrays(now: number): Promise<void> {
    if (
      Math.abs(now - this.#straysSoughtAt) < LOOK_FOR_STRAYS_EVERY_MS ||
      this.#journal.isEmpty ||
      !this.#options.isSoleOwner()
    )
      return;
    for (const partition of this.#owned)
      if (await this.#journal.hasUnknownRows(partition)) await this.#adopt(partition);
    this.#straysSoughtAt = now;
  }

  #disown(partition: number): void {
    this.#owned = this.#owned.filter((other) => other !== partition);
    this.#journal.disown(partition);
    for (let index = partition; index < this.#cohortCount; index += this.#partitions) {
      this.#cohorts.delete(index);
      this.#swept.delete(index);
    }
  }

  #cohortOf(userId: string): Cohort {
    const index = partitionOf(userId, this.#cohortCount);
    let cohort = this.#cohorts.get(index);
    if (!cohort) {
      cohort = new Cohort();
      this.#cohorts.set(index, cohort);
    }
    return cohort;
  }

  #totals(): { users: number; held: number; room: number } {
    const totals = { users: 0, held: 0, room: 0 };
    for (const { users, held, room } of this.#cohorts.values()) {
      totals.users += users;
      totals.held += held;
      totals.room += room;
    }
    return totals;
  }
}
