import { decide, historyNeeded, type Input, type Outcome } from '@sojourn/core/detection/decide';
import type { KeptFix } from '@sojourn/core/detection/decision';
import { isErased } from '@sojourn/core/detection/erasure';
import type { History, RerunRange } from '@sojourn/core/detection/late';
import { trackOf } from '@sojourn/core/detection/state';
import type { Position } from '@sojourn/core/geo/fix';
import type { TimeRange } from '@sojourn/core/time/time';
import { dropHistory } from '@sojourn/privacy/erasure';
import { isSliceOver } from '@sojourn/runtime/time-slices';
import type { Listening } from '@sojourn/tracking/collector-uptime';
import { unpackFix } from '@sojourn/tracking/history/packed-fix';
import type { QueuedInput } from '@sojourn/tracking/inputs';
import type { Recorder } from '@sojourn/tracking/log/recorder';
import type { Track } from '@sojourn/tracking/tables';
import { absorb, type TrackContext } from './absorb.ts';
import { runTrial } from './trial.ts';

/** Stops to ask for the history of a range or, with none, to let other work go first. */
type Steps = Generator<RerunRange | undefined, void, History | undefined>;

/** A turn of fewer fixes never gives way, which spares the usual one a wait. */
const FIXES_BEFORE_BREAKS = 16;

/** What one turn takes. The held fixes go first. */
export interface Dealt {
  held: KeptFix[];
  inputs: QueuedInput[];
}

/** One user's share of a batch, worked through on their track in memory. */
export class Turn {
  /** Whether the track must be saved. */
  changed = false;
  /** Not masked, so it must not be stored. */
  lastSeenAt: Position | undefined;
  readonly erased: TimeRange[] = [];
  readonly #track: Track;
  readonly #context: TrackContext;
  readonly #recorder: Recorder | undefined;
  #fixesTaken = 0;

  constructor(track: Track, context: TrackContext, recorder: Recorder | undefined) {
    this.#recorder = recorder;
    this.#track = track;
    this.#context = context;
  }

  *take({ held, inputs }: Dealt, listening: Listening): Steps {
    const track = this.#track;
    for (const fix of held) yield* this.#fix(fix, listening, true);
    for (const [, input] of inputs) {
      if (Array.isArray(input)) {
        yield* this.#fix(unpackFix(input), listening, false);
      } else if (input.kind === 'wake') {
        if (track.wakeOwedAt !== undefined) this.changed = true;
        track.wakeOwedAt = undefined;
        const { timer } = track;
        if (timer && timer.wakeAt <= input.at && listening.mayFire(timer)) yield* this.#wake(input.at);
        else this.#recheck(input.at);
      } else if (input.kind === 'trial') {
        runTrial(track, input, this.#context);
        this.changed = true;
      } else if (isErased(track.state, input.range)) {
        dropHistory(track, input.range);
        this.erased.push(input.range);
        this.changed = true;
      }
    }
  }

  *#fix(fix: KeptFix, listening: Listening, quiet: boolean): Steps {
    const track = this.#track;
    if (++this.#fixesTaken > FIXES_BEFORE_BREAKS && isSliceOver()) yield;
    if (!fix.private) this.lastSeenAt = fix;
    // A timer that fell due first runs first, so that the result never depends on when the sweep came round.
    while (track.timer && listening.precedes(track.timer, fix.received)) {
      const { wakeAt } = track.timer;
      yield* this.#wake(wakeAt);
      if (track.timer?.wakeAt === wakeAt) break;
    }
    const before = track.state;
    const outcome = this.#feed({ kind: 'fix', fix, quiet }, fix.received);
    this.#recorder?.fix(fix, before, outcome);
  }

  *#wake(at: number): Steps {
    const range = historyNeeded(this.#track.state, at);
    const history = range ? yield range : undefined;
    const outcome = this.#feed({ kind: 'wake', at, history }, at);
    this.#recorder?.wake(at, outcome, history);
  }

  /** A timer that this moves still measures the same silence, so any downtime since that began must hold it back. */
  #recheck(at: number): void {
    const { state, timer } = this.#track;
    const silentSince = timer?.setAt ?? trackOf(state, state.followed)?.received ?? at;
    const outcome = this.#feed({ kind: 'recheck', at }, silentSince);
    if (outcome.state !== state || this.#track.timer !== timer) this.#recorder?.recheck(at, outcome);
  }

  #feed(input: Input, at: number): Outcome {
    const outcome = decide(this.#track.state, this.#context.rules, input);
    if (absorb(this.#track, outcome, at, this.#context)) this.changed = true;
    return outcome;
  }
}
