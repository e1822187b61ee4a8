import type { Input, KeptFix, Outcome } from '@sojourn/core/detection';
import { decide, forJournaledFixes, historyNeeded, trackOf } from '@sojourn/core/detection';
import { applyLateFixes } from '@sojourn/journal';
import { isSliceOver, nextSlice } from '@sojourn/runtime/time-slices';
import type { CollectorUptime, JournalEntry, QueuedInput, SealedRecord } from '@sojourn/tracking';
import {
  addToRuns,
  applyUneventful,
  breakLogChain,
  checkpointEveryMs,
  entriesAfter,
  flushTail,
  isLogged,
  isTailDue,
  Recorder,
  sealRecords,
  takeEntries,
  timerAfter,
  unpackFix,
} from '@sojourn/tracking';
import { noteOpenSilence } from './open-silence.ts';
import type { UserContext } from './record-events.ts';
import { recordDecision } from './record-events.ts';
import { readRerunHistory } from './rerun-history.ts';
import { type GroupJudge, groupJudges } from './shared/group-judge.ts';
import { runTrial } from './trial.ts';

/** A user's first fixes in a batch skip time slicing, so that a typical batch never waits for a slice. */
const FIXES_BEFORE_SLICING = 16;

/** Feeds one user's inputs to the decision, and adds all that follows from them to the transaction. */
class UserBatch {
  readonly #context: UserContext;
  readonly #uptime: CollectorUptime;
  readonly #recorder: Recorder | undefined;
  readonly #groups: GroupJudge[];
  #fixesTaken = 0;

  constructor(context: UserContext, uptime: CollectorUptime, recorder: Recorder | undefined) {
    this.#context = context;
    this.#uptime = uptime;
    this.#recorder = recorder;
    this.#groups = groupJudges(context, uptime);
  }

  async apply(input: QueuedInput[1]): Promise<void> {
    const { user, track } = this.#context;
    if (Array.isArray(input)) {
      const fix = unpackFix(input);
      if (!user.suspended && fix.received >= (track.receivedFrom ?? 0)) await this.#fix(fix);
    } else if (input.kind === 'wake') {
      const firesAt = track.timer && this.#uptime.firesAt(track.timer, input.at);
      track.rulesChangedAt = undefined;
      await (firesAt === undefined ? this.#recheck(input.at) : this.#wake(firesAt));
      for (const group of this.#groups) await group.wake(input.at);
    } else if (input.kind === 'trial') {
      await runTrial(this.#context, input);
    }
  }

  async #fix(fix: KeptFix): Promise<void> {
    const { user, track } = this.#context;
    if (++this.#fixesTaken > FIXES_BEFORE_SLICING && isSliceOver()) await nextSlice(`${user.id} fixes`);
    // A timer that fell due first runs first, so that the result never depends on when its wake-up was sent.
    while (track.timer && this.#uptime.precedes(track.timer, fix.received)) {
      const { wakeAt } = track.timer;
      await this.#wake(wakeAt);
      if (track.timer?.wakeAt === wakeAt) break;
    }
    // Before the fix joins history, or a group's overdue rerun would meet it there first.
    for (const group of this.#groups) await group.runTimersBefore(fix);
    const before = track.state;
    const outcome = await this.#decide({ kind: 'fix', fix }, fix.received);
    this.#recorder?.fix(fix, before, outcome);
    for (const group of this.#groups) await group.fix(fix, before);
  }

  async #wake(at: number): Promise<void> {
    const range = historyNeeded(this.#context.track.state, at);
    const history = range ? await readRerunHistory(this.#context, range) : undefined;
    if (history) await nextSlice(`${this.#context.user.id} fixes`);
    const outcome = await this.#decide({ kind: 'wake', at, history }, at);
    this.#recorder?.wake(at, outcome, history);
    const { transaction, user, rules } = this.#context;
    if (history)
      await applyLateFixes(transaction.store, user.id, { rules, followed: outcome.state.followed }, history.fixes);
  }

  /** If the timer moves, it keeps its `setAt`, so collector downtime since the phone fell silent still delays it. */
  async #recheck(at: number): Promise<void> {
    const { track } = this.#context;
    const { state, timer } = track;
    const silentSince = timer?.setAt ?? trackOf(state, state.followed)?.received ?? at;
    const outcome = await this.#decide({ kind: 'recheck', at }, silentSince);
    if (outcome.state !== state || track.timer !== timer) this.#recorder?.recheck(at, outcome);
  }

  async #decide(input: Input, at: number): Promise<Outcome> {
    const { track, rules } = this.#context;
    const outcome = decide(track.state, rules, input);
    const { state, decisions, wakeAt } = outcome;
    track.state = state;
    track.timer = timerAfter(track.timer, wakeAt, at);
    for (const decision of decisions) await recordDecision(this.#context, decision);
    return outcome;
  }
}

/**
 * Decides one user's inputs, in order. Gives the records to append to the replay log once the transaction has
 * committed. `writerId` must change whenever such an append may have been missed. The user's `entries`
 * in the fix journal go first.
 */
export async function applyInputs(
  context: UserContext,
  inputs: QueuedInput[],
  { uptime, writerId, entries = [] }: { uptime: CollectorUptime; writerId: string; entries?: JournalEntry[] },
): Promise<SealedRecord[]> {
  const { transaction, user, rules, track, now } = context;
  const { log } = transaction.queue;
  const writer = { id: writerId, checkpointEveryMs: checkpointEveryMs(log) };
  const isExpired = (input: QueuedInput[1]): boolean => Array.isArray(input) && input[0] < (track.keptFrom ?? 0);
  const hasExpiredFix =
    entriesAfter(track, entries).some(([, , fix]) => isExpired(fix)) || inputs.some(([, input]) => isExpired(input));
  const recorder = isLogged(log, user) && !hasExpiredFix ? new Recorder(track, context, writer) : undefined;
  for (const fix of applyUneventful(track, rules, entries)) {
    addToRuns(track.tail, fix);
    recorder?.uneventfulFix(fix);
  }
  const batch = new UserBatch(context, uptime, recorder);
  context.rules = forJournaledFixes(rules);
  for (const [, input] of takeEntries(track, entries)) await batch.apply(input);
  context.rules = rules;
  for (const [, input] of inputs) await batch.apply(input);
  await noteOpenSilence(context);
  if (isTailDue(track, now)) await flushTail(transaction.store, user, track);
  if (!recorder) breakLogChain(track);
  return sealRecords(track, recorder?.finish() ?? []);
}
