import type { User } from '@sojourn/accounts';
import { getUser } from '@sojourn/accounts';
import type { Decision, History, KeptFix } from '@sojourn/core/detection';
import {
  applyEdit,
  decide,
  historyNeeded,
  type Input,
  indexPauses,
  initialState,
  masked,
  type Rules,
  type TrackState,
  trackOf,
} from '@sojourn/core/detection';
import { loadRules } from '@sojourn/places';
import type { StoreAndClock } from '@sojourn/platform';
import type { Track } from '@sojourn/tracking';
import {
  type LogRecord,
  type LogStep,
  loggedResult,
  openRecord,
  readKeptFixes,
  type SealedRecord,
  storedTrack,
  unpackFix,
} from '@sojourn/tracking';
import { type Difference, differencesBetween, SeenVisits } from './differences.ts';
import { HiddenTimes } from './hidden-times.ts';

export type UserEvent =
  /** Without a fix, it is a wake-up. `at` is by the server's clock. */
  | { kind: 'step'; at: number; fix?: KeptFix; decisions: Decision[] }
  /** Steps are missing from the log before `at`, or the checkpoint or history that they need is. */
  | { kind: 'gap'; at: number }
  | ({ kind: 'difference' } & Difference);

/** Feeds one user's records to today's decision, with their places as they are now. It only reads. */
export class UserReplay {
  readonly rules: Rules;
  readonly #context: StoreAndClock;
  readonly #user: User;
  readonly #hidden: HiddenTimes;
  readonly #logKey: string;
  readonly #recorded = new SeenVisits();
  readonly #replayed = new SeenVisits();
  /** Without the pauses that had not begun by the record in hand. */
  #rulesThen: Rules;
  #state = initialState();
  /** Whether the state follows from a checkpoint, with nothing missing since. */
  #inStep = false;
  #lastAt: number | undefined;
  #inWindow = false;
  #gapTold = false;
  #wakeAt: number | null = null;
  #recordedWakeAt: number | null = null;
  /** The last receipt that the state has seen, and so the last that a rerun may find in history. */
  #heardAt = 0;
  /** Fixes that history has lost since, which a rerun found there at the time. They are whole from `#wholeFrom` on. */
  readonly #lostFixes: KeptFix[] = [];
  #wholeFrom = 0;
  /** What the live rerun at the next wake-up was told. */
  #told: Omit<History, 'fixes'> | undefined;
  #events: UserEvent[] = [];

  private constructor(context: StoreAndClock, user: User, rules: Rules, track: Track, logKey: string) {
    this.#context = context;
    this.#user = user;
    this.rules = rules;
    this.#rulesThen = rules;
    this.#hidden = new HiddenTimes(user, rules, track.state.erased ?? [], context.clock.now());
    this.#logKey = logKey;
  }

  /** Undefined for a user of whom the log holds nothing readable. */
  static async load(context: StoreAndClock, userId: string): Promise<UserReplay | undefined> {
    const { store } = context;
    const [user, track] = await Promise.all([getUser(store, userId), storedTrack(store, userId)]);
    if (!user || !track?.logKey) return undefined;
    const rules = await loadRules(store, user);
    return new UserReplay(context, user, rules, track, track.logKey);
  }

  open(sealed: SealedRecord): LogRecord | undefined {
    return openRecord(this.#logKey, sealed);
  }

  /** Records before the window, which opens at `opensAt`, only bring the state up to it. */
  async take(record: LogRecord, inWindow: boolean, opensAt: number): Promise<UserEvent[]> {
    const [, at, previousAt, steps, wakeAt, checkpoint] = record;
    if (at <= (this.#lastAt ?? 0)) return [];
    const follows = this.#inStep && previousAt === this.#lastAt;
    const isCleanStart = this.#lastAt === undefined && checkpoint && (previousAt === null || previousAt < opensAt);
    const isBroken = !follows && !isCleanStart;
    this.#lastAt = at;
    this.#inWindow = inWindow;
    this.#rulesThen = { ...this.rules, ...indexPauses(this.#user.pauses.filter(({ from }) => from <= at)) };
    if (isBroken && inWindow && !this.#gapTold && !this.#hidden.hides(at)) this.#events.push({ kind: 'gap', at });
    if (!follows) this.#wholeFrom = at;
    // Inside the window a checkpoint would undo what a changed place has led to, so it is only for a broken chain.
    if (checkpoint && !(follows && inWindow)) this.#resume(checkpoint, at);
    else this.#inStep = follows;
    this.#gapTold = inWindow && !this.#inStep;
    if (this.#inStep) {
      const [first] = steps;
      if (follows) await this.#fireOwnTimers(Array.isArray(first) ? first[0] + first[1] : at);
      for (const step of steps) if (this.#inStep) await this.#step(step);
      this.#recordedWakeAt = wakeAt;
    }
    return this.#events.splice(0);
  }

  /** Runs the clock on to the window's end, and compares. */
  async finish(endAt: number): Promise<UserEvent[]> {
    if (this.#inStep) await this.#fireOwnTimers(endAt);
    const differences = differencesBetween(this.#recorded, this.#replayed);
    return [...this.#events, ...differences.map((difference) => ({ kind: 'difference' as const, ...difference }))];
  }

  #resume(checkpoint: TrackState, at: number): void {
    this.#state = checkpoint;
    this.#inStep = true;
    this.#wakeAt = null;
    this.#heardAt = Math.min(
      at,
      Math.max(checkpoint.late?.wakeAt ?? 0, ...checkpoint.devices.map(({ received }) => received)),
    );
    this.#hidden.noteOpenVisits(checkpoint);
  }

  /** A timer that the live run had too fires only where the log says so, as downtime can hold one back. */
  async #fireOwnTimers(before: number): Promise<void> {
    for (let due = this.#wakeAt; due !== null && due < before && due !== this.#recordedWakeAt; due = this.#wakeAt) {
      await this.#wake(Math.max(due, this.#heardAt));
      if (this.#wakeAt === due) return;
    }
  }

  async #step(step: LogStep): Promise<void> {
    if (typeof step === 'number') return this.#wake(step);
    if (Array.isArray(step)) return this.#feedFix(unpackFix(step));
    if (step.kind === 'set-aside') {
      const fix = unpackFix(step.fix);
      this.#tell(fix.received, fix, [{ kind: 'set-aside', fix, reason: step.reason }]);
    } else if (step.kind === 'recheck') {
      this.#tell(step.at, undefined, this.#feed(step));
    } else if (step.kind === 'history') {
      this.#told = step;
    } else if (step.kind === 'arrival' || step.kind === 'departure') {
      if (this.#hidden.showsResult(step)) this.#recorded.add(step, this.#inWindow);
    } else {
      this.#state = applyEdit(this.#state, this.rules, step);
    }
  }

  #feedFix(fix: KeptFix): void {
    // The place may have been made private since.
    const shown = masked(this.rules, fix, trackOf(this.#state, fix.device)?.hidden === true);
    this.#heardAt = Math.max(this.#heardAt, fix.received);
    this.#tell(fix.received, shown, this.#feed({ kind: 'fix', fix }));
  }

  async #wake(at: number): Promise<void> {
    const range = historyNeeded(this.#state, at);
    if (range && this.#hidden.hasLost({ from: range.from, to: this.#wholeFrom })) {
      this.#inStep = false;
      this.#gapTold = this.#inWindow;
      if (this.#inWindow) this.#events.push({ kind: 'gap', at });
      return;
    }
    const step = range && { from: range.from, to: this.#told?.until ?? range.to };
    const kept = step
      ? [...(await readKeptFixes(this.#context, this.#user, step, { liveOnly: true })), ...this.#lostFixes]
      : [];
    const fixes = kept.filter(({ received }) => received <= this.#heardAt);
    const history = { visits: [], until: Number.POSITIVE_INFINITY, ...this.#told, fixes };
    this.#told = undefined;
    this.#tell(at, undefined, this.#feed({ kind: 'wake', at, history }));
  }

  #feed(input: Input): Decision[] {
    const { state, decisions, wakeAt } = decide(this.#state, this.#rulesThen, input);
    this.#state = state;
    this.#wakeAt = wakeAt;
    for (const decision of decisions) {
      if (decision.kind === 'keep' && this.#hidden.hides(decision.fix.time)) this.#lostFixes.push(decision.fix);
    }
    const shown = decisions.filter((decision) => this.#hidden.shows(decision));
    for (const result of shown.map(loggedResult)) if (result) this.#replayed.add(result, this.#inWindow);
    return shown;
  }

  #tell(at: number, fix: KeptFix | undefined, decisions: Decision[]): void {
    if (this.#inWindow && !this.#hidden.hides(fix?.time ?? at)) this.#events.push({ kind: 'step', at, fix, decisions });
  }
}
