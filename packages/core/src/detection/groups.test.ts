import { describe, expect, it } from 'vitest';
import { at, fix, inOrder, minuteOf, place, stay, travel } from '../../test/journey.ts';
import { initialState } from './decide.ts';
import { decideForGroup, fixForGroup, initialGroupState } from './groups.ts';
import { makeMemberRules } from './member-rules.ts';
import { masked } from './privacy.ts';
import { pauseDuring } from './rules.ts';

const shared = (id, east, fields = {}, since = 0) =>
  place(id, east, { shared: { groupId: 'g', since: at(since) }, ...fields });
const SCHOOL = shared('school', 0);
const hideout = (east) => place('hideout', east, { mode: 'private' });
const pause = (from, to, record = false) => ({ from: at(from), to: at(to), record });

/** Gives what the group is told, and when. `onFix` sees the state that each fix meets. */
function judge(places, fixes, pauses = [], onFix = () => {}) {
  const rules = makeMemberRules(places, pauses).groups.get('g');
  let group = { ...initialGroupState(initialState(), rules), wakeAt: null };
  const told = [];
  function feed(input, toldAt) {
    group = decideForGroup(group, rules, input);
    told.push(...group.decisions.map((decision) => ({ ...decision, toldAt })));
  }
  function advance(time) {
    while (group.wakeAt !== null && group.wakeAt < time) feed({ kind: 'wake', at: group.wakeAt }, group.wakeAt);
  }
  for (const raw of inOrder(fixes)) {
    advance(raw.received);
    onFix(raw, group.state);
    const seen = fixForGroup(initialState(), group.state, rules, raw);
    if (seen) feed({ kind: 'fix', fix: seen }, raw.received);
  }
  advance(Infinity);
  return told;
}

const heard = (...parts) =>
  judge(...parts).map(({ kind, visit, leftAt }) => `${kind} ${minuteOf(leftAt ?? visit.arrivedAt)}`);

describe('a group’s decision', () => {
  it('dates the arrival of someone who was already there from the agreement', () => {
    expect(heard([shared('home', 9000), shared('school', 0, {}, 30)], stay(0, 60, 0))).toEqual(['arrival 30']);
  });

  it('tells a weak arrival as weak', () => {
    expect(judge([SCHOOL], [fix(0, 0)])).toMatchObject([{ kind: 'arrival', visit: { weak: true } }]);
  });

  it('obeys the place’s hours and cooldown, but not the member’s mode', () => {
    const twice = [stay(0, 10, 0), stay(15, 25, 3000), stay(30, 40, 0)];
    expect(heard([shared('school', 0, { mode: 'ask', cooldown: 3600 })], twice)).toEqual(['arrival 0', 'departure 10']);
    expect(heard([shared('school', 0, { hours: [{ days: ['sun'], from: '08:00', to: '09:00' }] })], twice)).toEqual([]);
  });

  it.each([true, false])('sees a pause as silence (recording: %s)', (record) => {
    const day = [stay(0, 60, 0), travel(61, 70, 600, 6000), stay(71, 130, 6000)];
    expect(heard([SCHOOL], stay(0, 130, 0), [pause(20, 100, record)])).toEqual(['arrival 0']);
    expect(heard([SCHOOL], day, [pause(20, 100, record)])).toEqual(['arrival 0', 'departure 100']);
    expect(heard([SCHOOL], day, [pause(0, 100, record)])).toEqual([]);
    expect(heard([SCHOOL], day, [pause(2, 30, record)])).toEqual(['arrival 30', 'departure 60']);
    expect(heard([SCHOOL], day, [pause(2, 3, record)])).toEqual(['arrival 3', 'departure 60']);
    expect(heard([SCHOOL], stay(0, 1, 0), [pause(2, 30, record)])).toEqual([]);
  });

  it('tells no departure on entering a private place, nor its time afterwards', () => {
    const hiding = [stay(0, 20, 0), stay(21, 90, 300)];
    expect(heard([SCHOOL, hideout(300)], hiding)).toEqual(['arrival 0']);
    expect(heard([SCHOOL, hideout(300)], [...hiding, travel(91, 99, 900, 5000)])).toEqual([
      'arrival 0',
      'departure 91',
    ]);
  });

  it('takes nobody to have stayed who passed through on the way to a private place', () => {
    expect(heard([SCHOOL, hideout(300)], [stay(0, 1, 0), stay(3, 60, 300)])).toEqual([]);
  });

  it('finds a visit that silence confirmed in a backlog which ends at a private place', () => {
    const backlog = [fix(0, 0, { received: at(400) }), fix(399, 3000, { received: at(400) + 1 })];
    expect(heard([SCHOOL, hideout(3000)], backlog)).toEqual(['arrival 0']);
  });
});

describe('hidden fixes, on generated days', () => {
  const SPOTS = [0, 0, 280, 1500, 1500, 4000];
  const OPEN = [SCHOOL, shared('club', 1500, { dwell: 120 })];

  function generate(seed) {
    let value = seed * 7919;
    const pick = (options) => {
      value = (value * 48_271) % 2_147_483_647;
      return options[value % options.length];
    };
    const [fixes, pauses] = [[], []];
    for (let [minute, east] = [0, 4000]; minute < 400; ) {
      const [next, every, minutes] = [pick(SPOTS), pick([1, 1, 4, 15]), pick([1, 3, 12, 45])];
      if (next !== east && pick([true, false])) fixes.push(...travel(minute, minute + 4, east, next).slice(0, -1));
      fixes.push(...stay(minute + 4, minute + 4 + minutes, next, { every }));
      const from = minute + pick([0, 5.5, 10.5]);
      if (pick([true, false, false, false, false]))
        pauses.push(pause(from, from + pick([2, 20, 70]), pick([true, false])));
      [minute, east] = [minute + 5 + minutes, next];
    }
    return { fixes, pauses };
  }

  it('tell what a silent phone would, but for the dwells that they cut short', () => {
    const counts = { same: 0, cut: 0, events: 0 };
    for (let seed = 1; seed <= 120; seed++) {
      const { fixes, pauses } = generate(seed);
      const places = [...OPEN, hideout(280)];
      const rules = makeMemberRules(places, pauses);
      const visible = fixes.filter(
        (one) => !masked(rules, one, false).private && !pauseDuring(rules, one.time, one.time),
      );
      let isCut = false;
      const told = judge(places, fixes, pauses, (one, { visits }) => {
        const cuts = ({ dwell, arrivedAt }) =>
          dwell && (!visible.includes(one) || pauseDuring(rules, arrivedAt, one.time));
        isCut ||= visits.some(cuts);
      });
      const silent = judge(OPEN, visible);
      // The fixes that the group may not see make no difference, wherever in a pause they were taken.
      const unpaused = fixes.filter(({ time }) => !pauseDuring(rules, time, time));
      expect(told, `seed ${seed}`).toEqual(judge(places, unpaused, pauses));
      for (const { kind, visit, leftAt, toldAt } of told) {
        const until = kind === 'arrival' ? toldAt : leftAt;
        expect(pauseDuring(rules, leftAt ?? visit.arrivedAt, until), `seed ${seed}`).toBeUndefined();
        expect(
          visible.map(({ time }) => time),
          `seed ${seed}`,
        ).toContain(visit.arrivedAt);
      }
      isCut ||= silent.some(
        ({ kind, visit, toldAt }) => kind === 'arrival' && pauseDuring(rules, visit.arrivedAt, toldAt),
      );
      if (isCut) expect(told.length, `seed ${seed}`).toBeLessThanOrEqual(silent.length);
      else expect(told, `seed ${seed}`).toEqual(silent);
      counts[isCut ? 'cut' : 'same']++;
      counts.events += told.length;
    }
    expect(Math.min(counts.same, counts.cut, counts.events / 10)).toBeGreaterThan(20);
  });
});
