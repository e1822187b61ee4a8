import type { KeptFix } from '@sojourn/core/detection/decision';
import { MINUTE, SECOND } from '@sojourn/core/time/time';
import { partitionOf } from '@sojourn/tracking/partitions';
import { Cohort } from './cohort.ts';

/** So that a million users come due about a thousand at a time. */
const LEAST_COHORTS = 1024;
/** A sweep that has fallen behind catches up over several batches. */
const MOST_USERS_A_SWEEP = 20_000;
const LONGEST_ROUND_MS = 10 * MINUTE;

/** All of a processor's cohorts, and the sweep that ends each in turn. */
export class Cohorts {
  readonly partitions: number;
  /** A multiple of the partitions, so that each cohort lies in one. */
  readonly stepsARound: number;
  /** How many steps the sweep has ever taken. */
  steps = 0;
  readonly #usersASecond: number;
  readonly #current = new Map<number, Cohort>();
  /** Those that the sweep has passed, until their users have had their turns. */
  readonly #swept = new Map<number, Cohort>();
  #dueAt = 0;

  constructor(partitions: number, usersASecond: number) {
    this.partitions = partitions;
    this.#usersASecond = usersASecond;
    this.stepsARound = partitions * Math.ceil(LEAST_COHORTS / partitions);
  }

  of(userId: string): Cohort {
    const index = partitionOf(userId, this.stepsARound);
    let cohort = this.#current.get(index);
    if (!cohort) {
      cohort = new Cohort();
      this.#current.set(index, cohort);
    }
    return cohort;
  }

  /** In order. Some may be in the track already: the decision ignores those, as it does any fix that comes twice. */
  heldOf(userId: string): KeptFix[] {
    const index = partitionOf(userId, this.stepsARound);
    const fixes = [this.#swept, this.#current].flatMap((cohorts) => cohorts.get(index)?.fixesOf(userId) ?? []);
    return fixes.sort((a, b) => a.time - b.time);
  }

  totals(): Pick<Cohort, 'users' | 'held' | 'room'> {
    const totals = { users: 0, held: 0, room: 0 };
    for (const { users, held, room } of this.#current.values()) {
      totals.users += users;
      totals.held += held;
      totals.room += room;
    }
    return totals;
  }

  /**
   * `now` is the queue's time, as by the clock's the sweep would take ever more of a processor that has fallen behind.
   * Zones go with their cohort, which bounds the harm where word of a changed place was lost.
   */
  sweepUpTo(now: number, users: number): void {
    if (this.#swept.size > 0) return;
    const roundMs = Math.min(LONGEST_ROUND_MS, (Math.max(1, users) * SECOND) / this.#usersASecond);
    // At the start, or after a long quiet or a change of the clock, one round is all that is owed.
    const wasSetBack = this.#dueAt > Math.max(now, Date.now()) + LONGEST_ROUND_MS;
    if (wasSetBack || this.#dueAt < now - roundMs) this.#dueAt = now - roundMs;
    const roundEnd = this.steps + this.stepsARound;
    for (let swept = 0; this.#dueAt <= now && swept < MOST_USERS_A_SWEEP && this.steps < roundEnd; ) {
      const index = this.steps++ % this.stepsARound;
      const cohort = this.#current.get(index);
      if (cohort) this.#swept.set(index, cohort);
      this.#current.delete(index);
      swept += cohort?.users ?? 0;
      this.#dueAt += roundMs / this.stepsARound;
    }
  }

  /** Those who are owed a turn, until `forgetSwept`. */
  *sweptUsers(): Generator<string> {
    for (const cohort of this.#swept.values()) yield* cohort.usersWithFixes();
  }

  forgetSwept(): void {
    this.#swept.clear();
  }

  forgetPartition(partition: number): void {
    for (let index = partition; index < this.stepsARound; index += this.partitions) {
      this.#current.delete(index);
      this.#swept.delete(index);
    }
  }
}
