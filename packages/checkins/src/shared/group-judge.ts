import type { Input, KeptFix, Rules, TrackState } from '@sojourn/core/detection';
import { decideForGroup, fixForGroup, historyNeeded, initialGroupState, trackOf } from '@sojourn/core/detection';
import { nextSlice } from '@sojourn/runtime/time-slices';
import { type CollectorUptime, type GroupTrack, timerAfter } from '@sojourn/tracking';
import { recordOrReport, type UserContext } from '../record-events.ts';
import { readGroupHistory, reportDecision } from './group-record.ts';

/** Feeds a member's inputs to one group's decision, and reports what it finds. */
export class GroupJudge {
  /** With the group's rules in place of the member's. */
  readonly #context: UserContext;
  readonly #groupId: string;
  readonly #uptime: CollectorUptime;

  constructor(context: UserContext, groupId: string, rules: Rules, uptime: CollectorUptime) {
    this.#context = { ...context, rules };
    this.#groupId = groupId;
    this.#uptime = uptime;
  }

  /** Undefined until the first fix that the group may see. */
  get #track(): GroupTrack | undefined {
    return this.#context.track.groups?.[this.#groupId];
  }

  async runTimersBefore({ received }: KeptFix): Promise<void> {
    for (let group = this.#track; group?.timer && this.#uptime.precedes(group.timer, received); group = this.#track) {
      const { wakeAt } = group.timer;
      await this.#fire(group, wakeAt);
      if (this.#track?.timer?.wakeAt === wakeAt) return;
    }
  }

  /** Call once the member's own decision has taken the fix. `own` is its state before that. */
  async fix(raw: KeptFix, own: TrackState): Promise<void> {
    const { track, rules } = this.#context;
    const group = this.#track ?? initialGroupState(track.state, rules);
    const fix = fixForGroup(own, group.state, rules, raw);
    if (fix) await this.#decide(group, { kind: 'fix', fix }, fix.received);
  }

  /** Fires the timer if it may, and otherwise moves it to suit the rules. */
  async wake(at: number): Promise<void> {
    const group = this.#track;
    if (!group) return;
    const { timer, state } = group;
    const firesAt = timer && this.#uptime.firesAt(timer, at);
    if (firesAt !== undefined) return this.#fire(group, firesAt);
    await this.#decide(group, { kind: 'recheck', at }, timer?.setAt ?? trackOf(state, state.followed)?.received ?? at);
  }

  async #fire(group: GroupTrack, at: number): Promise<void> {
    const range = historyNeeded(group.state, at);
    const history = range ? await readGroupHistory(this.#context, this.#groupId, range) : undefined;
    if (history) await nextSlice(`${this.#context.user.id} fixes`);
    await this.#decide(group, { kind: 'wake', at, history }, at);
  }

  async #decide(group: GroupTrack, input: Input, setAt: number): Promise<void> {
    const context = this.#context;
    const { state, open, decisions, wakeAt } = decideForGroup(group, context.rules, input);
    const timer = timerAfter(group.timer, wakeAt, setAt);
    context.track.groups = { ...context.track.groups, [this.#groupId]: { state, open, timer } };
    for (const decision of decisions) {
      await recordOrReport(context, `shared-${decision.kind}`, () => reportDecision(context, this.#groupId, decision));
    }
  }
}

/** One for each group with which the user shares a place. The track loses the states of any others. */
export function groupJudges(context: UserContext, uptime: CollectorUptime): GroupJudge[] {
  const { track, rules } = context;
  if (track.groups) {
    const kept = Object.entries(track.groups).filter(([groupId]) => rules.groups?.has(groupId));
    track.groups = kept.length > 0 ? Object.fromEntries(kept) : undefined;
  }
  return Array.from(rules.groups ?? [], ([groupId, own]) => new GroupJudge(context, groupId, own, uptime));
}
