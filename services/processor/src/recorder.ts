import { decide, type Outcome, type TrackState } from '@sojourn/core/decide';
import type { KeptFix } from '@sojourn/core/decision';
import { isOffRecord } from '@sojourn/core/intake';
import { markerOf, masked } from '@sojourn/core/privacy';
import { draftOf, type PastVisit, trackOf } from '@sojourn/core/state';
import type { TimeRange } from '@sojourn/core/time';
import { packFix } from '@sojourn/domain/history/packed-fix';
import { type LogRecord, type LogStep, loggedResult } from '@sojourn/domain/tracking/log';
import type { LogMark, Track } from '@sojourn/domain/tracking/tables';
import type { TrackContext } from '@sojourn/domain/tracking/track';

/** Keeps a record well inside the size of a message. */
const MOST_STEPS_A_RECORD = 1000;

interface Writer {
  id: string;
  checkpointEveryMs: number;
}

function erasedSum({ erased }: TrackState): number | undefined {
  return erased?.reduce((sum, { from, to }) => sum + from + to, 0);
}

/** Tells a user's past visits apart. Two check-ins by hand can share their times, but not their place too. */
function signOf(visit: PastVisit | undefined): string | undefined {
  return visit && `${visit[0]} ${(visit[1] + visit[2] + visit[3]) % 1e9}`;
}

function isSameState(a: TrackState, b: TrackState): boolean {
  return a === b || JSON.stringify(draftOf(a)) === JSON.stringify(draftOf(b));
}

function editsSince(mark: LogMark, state: TrackState): LogStep[] {
  const edits: LogStep[] = [];
  if (erasedSum(state) !== mark.erasedSum) edits.push({ kind: 'erased', ranges: state.erased ?? [] });
  const visits = state.past.slice(state.past.findLastIndex((visit) => signOf(visit) === mark.newestPast) + 1);
  if (visits.length > 0) edits.push({ kind: 'remembered', visits });
  return edits;
}

/** For a turn that stays out of the log: the user's next record, if there is one, then follows no other. */
export function leaveUnlogged(track: Track): LogRecord[] {
  track.logMark &&= { at: track.logMark.at + 1, writer: '' };
  return [];
}

/** Writes down one turn for replay. Each call comes after the track has taken the step. */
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
    this.#steps = mark ? editsSince(mark, state) : [];
    this.#previousAt = mark?.at ?? null;
    // Another writer may have died between saving the track and appending its record.
    const isDue = mark?.writer !== writer.id || Math.abs(context.now - checkpointAt) >= writer.checkpointEveryMs;
    // An erasure can leave an earlier rerun without its history, and a replay must then pick up from here.
    if (isDue || erasedSum(state) !== mark.erasedSum) this.#checkpoint = state;
  }

  fix(fix: KeptFix, before: TrackState, outcome: Outcome): void {
    const kept = outcome.decisions.findLast((decision) => decision.kind === 'keep');
    if (kept?.fix.time === fix.time && kept.fix.device === fix.device) this.#add(packFix(kept.fix), outcome);
    else this.#unkeptFix(fix, before, outcome);
  }

  wake(at: number, outcome: Outcome): void {
    this.#add(at, outcome);
  }

  erase(range: TimeRange): void {
    this.#steps.push({ kind: 'erased', ranges: [range] });
  }

  /** Marks the track, which must then be saved, and gives the records to append once it has been. */
  finish(): LogRecord[] {
    this.#closeRecord();
    return this.#records;
  }

  /** A fix that history does not keep can still change the state. The least that has the same effect is logged. */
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
    if (standIn) {
      this.#add(packFix(standIn), outcome);
    } else {
      this.#closeRecord();
      this.#previousAt = null;
      this.#checkpoint = outcome.state;
      // Unless a record follows in this turn, the next turn must bring the checkpoint.
      leaveUnlogged(this.#track);
    }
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
    const { state, timer, logMark } = this.#track;
    const { user, now } = this.#context;
    const at = Math.max(now, (logMark?.at ?? 0) + 1);
    const record: LogRecord = [user.id, at, this.#previousAt, this.#steps, timer?.wakeAt ?? null];
    if (this.#checkpoint) {
      record[5] = this.#checkpoint;
      this.#track.checkpointAt = now;
    }
    this.#records.push(record);
    this.#track.logMark = {
      at,
      writer: this.#writerId,
      newestPast: signOf(state.past.at(-1)),
      erasedSum: erasedSum(state),
    };
    this.#steps = [];
    this.#previousAt = at;
    this.#checkpoint = undefined;
  }
}
