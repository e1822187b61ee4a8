import { describe, expect, it } from 'vitest';
import { at, fix, inOrder, place, run, stay, travel, uploaded } from '../../test/journey.ts';
import { Simulation } from '../analysis/simulate.ts';
import { makeRules } from './rules.ts';

const [cafe, home] = [place('cafe'), place('home', -3000)];
const newestFirst = (minute, ...fixes) => uploaded(minute, fixes.flat().reverse());

describe('late fixes', () => {
  it('check in once where the person still is', () => {
    const { visits } = run([cafe], [fix(0, -2000), newestFirst(60, stay(10, 60, 0)), stay(63, 90, 0)]);
    expect(visits).toMatchObject([{ arrivedAt: at(10), late: true, leftAt: null }]);
  });

  it('finish a dwell when the newest fix is coarse', () => {
    expect(run([cafe], newestFirst(4, stay(0, 2, 0), [fix(3, 0, { accuracy: 900 })])).arrivals).toEqual(['cafe@0']);
  });

  it('show that the newest fix was taken at speed', () => {
    expect(run([cafe], newestFirst(1, travel(-4, 0, -3200, 0, { speed: undefined }))).arrivals).toEqual([]);
  });

  it('do not double a visit whose start they move', () => {
    const fixes = [stay(30, 50, 0), stay(52, 60, 1500), newestFirst(61, stay(0, 29, 0))];
    expect(run([cafe], fixes).arrivals).toEqual(['cafe@30']);
  });

  it('do not double a visit whose end they move, however long the phone slept first', () => {
    const fixes = [stay(0, 10, -3000), stay(3000, 3010, 2000), newestFirst(3011, stay(2900, 2960, -3000))];
    expect(run([home], fixes).arrivals).toEqual(['home@0']);
  });

  it('do not undo a visit that they contradict', () => {
    const result = run([cafe], [fix(0, 0), stay(60, 70, 5000), newestFirst(71, travel(1, 30, 200, 5000))]);
    expect(result.arrivals).toEqual(['cafe@0']);
    expect(result.departures).toHaveLength(1);
  });

  it('find a second visit to a place, subject to its cooldown on either side', () => {
    const backlog = newestFirst(211, stay(22, 100, 1500), stay(120, 150, 0), stay(152, 160, 1500));
    const fixes = [stay(0, 20, 0), stay(200, 210, 1500), backlog];
    expect(run([cafe], fixes).arrivals).toEqual(['cafe@0', 'cafe@120']);
    expect(run([{ ...cafe, cooldown: 3 * 3600 }], fixes).arrivals).toEqual(['cafe@0']);
    const earlier = [stay(40, 60, 0), newestFirst(61, stay(0, 10, 0), stay(12, 38, 1500))];
    expect(run([{ ...cafe, cooldown: 3600 }], earlier).arrivals).toEqual(['cafe@40']);
  });

  it('give an ongoing visit its departure under the same id', () => {
    const result = run([cafe], [newestFirst(30, stay(0, 30, 0)), stay(35, 45, 2000)]);
    expect(result.visits).toMatchObject([{ arrivedAt: at(0), leftAt: at(30) }]);
  });

  it('need one rerun for a backlog of 20,000', () => {
    let reruns = 0;
    const simulation = new Simulation(makeRules([cafe], []), { onStep: (input) => (reruns += input.history ? 1 : 0) });
    const backlog = uploaded(1001, stay(0, 1000, 0, { every: 0.05 }).reverse(), 10);
    const decisions = [...inOrder(backlog).flatMap((one) => simulation.feed(one)), ...simulation.finish()];
    expect(decisions.filter(({ kind }) => kind === 'arrival')).toHaveLength(1);
    expect(reruns).toBe(1);
  });
});

describe('several devices', () => {
  const tablet = (from, to, east = -3000) => stay(from, to, east, { device: 'tablet', every: 5 });
  const outing = [...stay(0, 20, -3000), ...travel(21, 24, -2400, -600), ...stay(25, 60, 0)];
  const wayHome = [...travel(61, 64, -600, -2400), ...stay(65, 90, -3000)];

  it.each([-10.5, 0.5, 40.5])('follows the phone, with a tablet at home from minute %f', (from) => {
    const { visits } = run([cafe, home], [outing, wayHome, tablet(from, 90)]);
    expect(visits.map(({ placeId }) => placeId)).toEqual(['home', 'cafe', 'home']);
    expect(visits[1]).toMatchObject({ arrivedAt: at(25), leftAt: at(60) });
  });

  it('stays with a sleeping phone, even when the tablet strays', () => {
    const stray = fix(302, -2300, { device: 'tablet' });
    const result = run([cafe, home], [outing, tablet(0.5, 2000), stray]);
    expect(result.arrivals).toEqual(['home@0', 'cafe@25']);
    expect(result.departures).toHaveLength(1);
  });

  it('makes one set of visits from two devices carried together', () => {
    const watch = [...outing, ...wayHome].map((one) => ({
      ...one,
      device: 'watch',
      time: one.time + 900,
      received: one.time + 900,
    }));
    expect(run([cafe, home], [outing, wayHome, watch]).arrivals).toEqual(['home@0', 'cafe@25', 'home@65']);
  });

  it('is not taken home by a tablet that was carried there while switched off', () => {
    expect(run([cafe, home], [outing, tablet(0.5, 5, 9000), tablet(40.5, 60)]).arrivals).toEqual(['home@0', 'cafe@25']);
  });

  it("finds the phone's visits when it uploads long after the tablet", () => {
    const result = run([cafe, home], [tablet(-10, 120), uploaded(61, outing), stay(63, 120, 0)]);
    expect(result.arrivals).toEqual(['home@-10', 'cafe@25']);
    expect(result.departures.map(({ placeId }) => placeId)).toEqual(['home']);
  });

  it('does not check in at home when late fixes from the phone are rerun', () => {
    const fixes = [outing, tablet(0.5, 400), fix(400, 0), uploaded(401, [fix(390, 0)])];
    expect(run([cafe, home], fixes).arrivals).toEqual(['home@0', 'cafe@25']);
  });

  it('follows a replacement phone', () => {
    expect(run([cafe, home], [stay(0, 10, -3000), stay(1440, 1450, 0, { device: 'new' })]).arrivals).toEqual([
      'home@0',
      'cafe@1440',
    ]);
  });
});
