import { describe, expect, it } from 'vitest';
import { ALWAYS, at, evidenceOf, fix, place, run, session, stay, uploaded } from '../../test/journey.ts';
import { backTest } from '../analysis/back-test.ts';
import { runToEnd } from '../analysis/steps.ts';
import { whereabouts } from '../analysis/whereabouts.ts';
import { applyEdit, manualCheckin } from './edits.ts';
import { forgetRange } from './erasure.ts';
import { makeRules } from './rules.ts';

const cafe = place('cafe');
const flat = place('flat', 20, { radius: 30, mode: 'private' });

describe('a private place', () => {
  it('wins the overlap, and leaves only times behind', () => {
    const result = run([cafe, flat], [fix(0, -60), stay(1, 120, 20)]);
    expect(result.decisions.filter(({ kind }) => kind !== 'keep')).toEqual([]);
    expect(result.kept[1]).toEqual({ private: true, device: 'phone', time: at(1), received: at(1) });
    expect(JSON.stringify([result.state, result.kept.slice(1)])).not.toMatch(/lat|lon|flat/);
  });

  it('wins even over a smaller place', () => {
    expect(run([place('kiosk', 0, { radius: 20 }), { ...flat, radius: 200 }], stay(0, 30, 0)).arrivals).toEqual([]);
  });

  it('is not given away by drift before the phone sleeps', () => {
    const result = run([cafe, flat], [stay(0, 30, 20), fix(31, -60)]);
    expect(result.arrivals).toEqual([]);
    expect(result.kept.every((kept) => kept.private)).toBe(true);
  });

  it('keeps late fixes and back-tests from checking in at the cafe below', () => {
    const evening = [fix(0, -60), ...stay(1, 120, 20), fix(125, 900)];
    const result = run([cafe, flat], uploaded(126, evening.toReversed()));
    expect(result.arrivals).toEqual([]);
    expect(
      runToEnd(backTest(makeRules([flat], []), makeRules([flat, cafe], []), evidenceOf(result.kept), ALWAYS)).gained,
    ).toEqual([]);
  });

  it('ends a visit next to it, but not one around it', () => {
    expect(run([cafe, flat], [stay(0, 10, -80), stay(11, 30, 20)]).visits).toMatchObject([{ leftAt: at(10) }]);
    const campus = place('campus', 0, { radius: 900 });
    const result = run([campus, flat], [stay(0, 10, 400), stay(11, 90, 20), stay(91, 110, 400)]);
    expect(result).toMatchObject({ arrivals: ['campus@0'], departures: [] });
  });

  it('does not end a visit down the street when a mast position lands on it', () => {
    const result = run(
      [place('gym', 400), flat],
      [stay(0, 10, 400), stay(11, 30, 20, { accuracy: 900 }), stay(31, 50, 400)],
    );
    expect(result).toMatchObject({ arrivals: ['gym@0'], departures: [] });
    expect(result.kept).toHaveLength(31);
  });

  it('holds no position for a fix dated in the future', () => {
    const result = run([flat], [fix(0, 20, { time: at(500) })]);
    expect(JSON.stringify([result.state, result.decisions])).not.toMatch(/lat|lon/);
  });

  it('follows the phone out, with a tablet left there', () => {
    const fixes = [stay(-5, 60, 20, { device: 'tablet' }), stay(0, 10, 20), fix(11, 500), stay(12, 60, 1000)];
    expect(run([flat, place('gym', 1000)], fixes).arrivals).toEqual(['gym@12']);
  });
});

describe('whereabouts', () => {
  it('shows the dwell counting down, then the visit', () => {
    const { simulation, feed, finish } = session([cafe]);
    feed(stay(0, 3, 0));
    expect(whereabouts(simulation.state, simulation.rules)).toMatchObject({
      visit: null,
      dwell: { placeId: 'cafe', endsAt: at(5), decidesAt: at(5) },
      devices: [{ device: 'phone', time: at(3), followed: true }],
      moving: false,
      nearPlace: true,
    });
    const [{ id }] = finish().visits;
    expect(whereabouts(simulation.state, simulation.rules)).toMatchObject({ visit: { id }, dwell: null });
  });

  it('shows nothing of a place just made private', () => {
    const { state } = run([cafe], stay(0, 10, 0));
    expect(whereabouts(state, makeRules([{ ...cafe, mode: 'private' }], []))).toMatchObject({
      visit: null,
      devices: [{ position: null }],
      nearPlace: false,
    });
  });
});

describe('erasing a range', () => {
  const erase = ({ simulation }, from, to) => {
    simulation.state = forgetRange(simulation.state, { from: at(from), to: at(to) });
  };

  it('leaves no position or visit in the state, and refuses them afterwards', () => {
    const live = session([cafe]);
    const fixes = [...stay(0, 20, 0), ...stay(22, 40, 900)];
    live.feed(fixes);
    erase(live, 0, 41);
    expect(JSON.stringify(live.simulation.state)).not.toMatch(/lat|lon|cafe/);
    live.feed(uploaded(50, fixes));
    const result = live.finish();
    expect(result.arrivals).toEqual(['cafe@0']);
    expect(result.kept).toHaveLength(fixes.length);
  });

  it('refuses a backlog that had not been uploaded yet', () => {
    const live = session([cafe]);
    erase(live, 0, 30);
    live.feed(uploaded(60, stay(0, 20, 0)));
    expect(live.finish().decisions).toEqual([]);
  });

  it('cancels a running dwell, and does not repeat a visit under way', () => {
    const [dwelling, visiting] = [session([cafe]), session([cafe])];
    dwelling.feed(stay(0, 3, 0));
    erase(dwelling, 0, 4);
    expect(dwelling.finish().arrivals).toEqual([]);
    visiting.feed(stay(0, 20, 0));
    erase(visiting, 0, 21);
    visiting.feed(stay(22, 60, 0), stay(62, 70, 900));
    expect(visiting.finish()).toMatchObject({ arrivals: ['cafe@0'], departures: [] });
  });
});

describe('a check-in by hand', () => {
  const byHand = ({ simulation }, minute, leftAt = null) => {
    const edit = manualCheckin('by-hand', { placeId: 'cafe', arrivedAt: at(minute), leftAt });
    simulation.state = applyEdit(simulation.state, simulation.rules, edit);
  };

  it.each([
    ['during the dwell', 2],
    ['before the phone has reported', -8],
  ])('is not doubled, and gets its departure, when made %s', (_, minute) => {
    const live = session([cafe]);
    live.feed(stay(0, 2, 0));
    byHand(live, minute);
    live.feed(stay(3, 90, 0), stay(92, 100, 900));
    const departures = [{ visitId: 'by-hand', leftAt: at(90) }];
    expect(live.finish()).toMatchObject({ arrivals: [], departures, nearMisses: [] });
  });

  it('gets its departure when the person leaves before the dwell is met, and not again from a later visit', () => {
    const live = session([cafe]);
    live.feed(stay(0, 1, 0));
    byHand(live, 1);
    live.feed(fix(2, 0), stay(4, 30, 900), stay(40, 60, 0), stay(62, 70, 900));
    const { departures } = live.finish();
    expect(departures.filter(({ visitId }) => visitId === 'by-hand')).toMatchObject([{ leftAt: at(2) }]);
  });

  it('stands for the whole of a stay whose end was given', () => {
    const live = session([cafe]);
    byHand(live, 0, at(120));
    live.feed(uploaded(200, [...stay(40, 110, 0), ...stay(112, 120, 900)]));
    expect(live.finish()).toMatchObject({ arrivals: [], departures: [] });
  });

  it('starts the cooldown', () => {
    const live = session([{ ...cafe, cooldown: 3600 }]);
    byHand(live, 0);
    live.feed(stay(30, 40, 0), stay(42, 60, 900), stay(70, 80, 0));
    expect(live.finish().arrivals).toEqual(['cafe@70']);
  });
});
