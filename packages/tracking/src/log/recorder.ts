import type { User } from '@sojourn/accounts';
import type { History, KeptFix, Rules } from '@sojourn/core/detection';
import {
  decide,
  draftOf,
  isOffRecord,
  markerOf,
  masked,
  type Outcome,
  type TrackState,
  trackOf,
} from '@sojourn/core/detection';
import { packFix } from '../history/packed-fix.ts';
import type { Track } from '../tables.ts';
import { breakLogChain, type LogRecord, type LogStep, loggedResult } from './records.ts';

/** Keeps a record well inside the size of a message. */
const MOST_STEPS_A_RECORD = 1000;

interface TrackContext {
  user: User;
  rules: Rules;
  now: number;
}

interface Writer {
  id: string;
  checkpointEveryMs: number;
}

function isSameState(a: TrackState, b: TrackState): boolean {
  return a === b || JSON.stringify(draftOf(a)) === JSON.stringify(draftOf(b));
}

/** Builds the replay log's records for one user's inputs. Call each method after applying that step to the track. */
export class Recorder {
  readonly #track: Track;
  readonly #context: TrackContext;
  readonly #writerId: string;
  readonly #records: LogRecord[] = [];
  #steps: LogStep[];
  #previousAt: number | null;
  #checkpoint: TrackState | undefined;

  constructor(track: Track, context: TrackContext, writer: Writer) {
    const { logMark: mark, state, checkpointAt } = track;
    this.#track = track;
    this.#context = context;
    this.#writerId = writer.id;
    this.#steps = [...(mark?.unlogged ?? [])];
    this.#checkpoint = mark?.firstCheckpoint;
    this.#previousAt = mark && !mark.firstCheckpoint ? mark.at : null;
    // Another writer may have died between saving the track and appending its record.
    const isDue = mark?.writer !== writer.id || Math.abs(context.now - checkpointAt) >= writer.checkpointEveryMs;
    if (!isDue) return;
    // The state already includes the unlogged steps, so they go in a record of their own, ahead of the checkpoint.
    this.#closeRecord();
    this.#checkpoint = state;
    // Unless a record follows in this batch, the next one must bring the checkpoint.
    if (track.logMark) track.logMark.writer = '';
  }

  fix(fix: KeptFix, before: TrackState, outcome: Outcome): void {
    const kept = outcome.decisions.findLast((decision) => decision.kind === 'keep');
    if (kept?.fix.time === fix.time && kept.fix.device === fix.device) this.#add(packFix(kept.fix), outcome);
    else this.#unkeptFix(fix, before, outcome);
  }

  uneventfulFix(kept: KeptFix): void {
    this.#steps.push(packFix(kept));
  }

  wake(at: number, outcome: Outcome, history: History | undefined): void {
    if (history && history.visits.length > MOST_STEPS_A_RECORD) {
      this.#skipTo(outcome.state);
      return;
    }
    if (history) this.#steps.push({ kind: 'history', visits: history.visits, until: history.until });
    this.#add(at, outcome);
  }

  recheck(at: number, outcome: Outcome): void {
    this.#add({ kind: 'recheck', at }, outcome);
  }

  /** Updates the track's `logMark`, and returns the records to append once the track has been committed. */
  finish(): LogRecord[] {
    this.#closeRecord();
    return this.#records;
  }

  /** A fix left out of history can still change the state. This logs the least revealing form with the same effect. */
  #unkeptFix(fix: KeptFix, before: TrackState, outcome: Outcome): void {
    const { rules } = this.#context;
    const { device, time, received } = fix;
    const marker = markerOf(fix);
    if (isSameState(before, outcome.state)) {
      const aside = outcome.decisions.find((decision) => decision.kind === 'set-aside');
      if (aside) this.#add({ kind: 'set-aside', fix: packFix(marker), reason: aside.reason }, outcome);
      return;
    }
    const offRecord = isOffRecord(before, rules, time) || isOffRecord(before, rules, received);
    const standIns = offRecord ? [marker] : [marker, masked(rules, fix, trackOf(before, device)?.hidden === true)];
    const standIn = standIns.find((fix) =>
      isSameState(decide(before, rules, { kind: 'fix', fix }).state, outcome.state),
    );
    if (standIn) this.#add(packFix(standIn), outcome);
    else this.#skipTo(outcome.state);
  }

  /** Leaves a step out of the log. Replay picks up from the state that it led to. */
  #skipTo(state: TrackState): void {
    this.#closeRecord();
    this.#previousAt = null;
    this.#checkpoint = state;
    // Unless a record follows in this batch, the next one must bring the checkpoint.
    breakLogChain(this.#track);
  }

  #add(step: LogStep, { decisions }: Outcome): void {
    this.#steps.push(step);
    for (const decision of decisions) {
      const result = loggedResult(decision);
      if (result) this.#steps.push(result);
    }
    if (this.#steps.length >= MOST_STEPS_A_RECORD) this.#closeRecord();
  }

  #closeRecord(): void {
    if (this.#steps.length === 0) return;
    const { timer, logMark } = this.#track;
    const { user, now } = this.#context;
    const at = Math.max(now, (logMark?.at ?? 0) + 1);
    const record: LogRecord = [user.id, at, this.#previousAt, this.#steps, timer?.wakeAt ?? null];
    if (this.#checkpoint) {
      record[5] = this.#checkpoint;
      this.#track.checkpointAt = now;
    }
    this.#records.push(record);
    this.#track.logMark = { at, writer: this.#writerId };
    this.#steps = [];
    this.#previousAt = at;
    this.#checkpoint = undefined;
  }
}
