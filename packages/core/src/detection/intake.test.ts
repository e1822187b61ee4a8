import { describe, expect, it } from 'vitest';
import { at, fix, minuteOf, place, run, session, stay, uploaded } from '../../test/journey.ts';
import { Simulation } from '../analysis/simulate.ts';
import { DAY, HOUR, SECOND } from '../time/time.ts';

const cafe = place('cafe');
const ping = (minute, cached) => ({ ...cached, hint: 'ping', written: at(minute), received: at(minute) });
const shiftReceived = (fixes, ms) => fixes.map((one) => ({ ...one, received: one.received + ms }));

describe('faults that other trackers have had', () => {
  it('makes one long visit of an evening with a silent phone', () => {
    const { visits } = run([cafe], [fix(0, 1200), fix(2, 600), fix(4, 20), fix(184, 30), fix(186, 700)]);
    expect(visits).toMatchObject([{ arrivedAt: at(4), leftAt: at(184) }]);
    expect(visits[0].decidedAt).toBeLessThanOrEqual(at(184));
  });

  it('keeps one fix however often pings repeat it', () => {
    const first = fix(0, 20);
    const result = run([cafe], [first, ping(15, first), ping(30, first), ping(45, first)]);
    expect(result).toMatchObject({ arrivals: ['cafe@0'], kept: [first] });
  });

  it('never lets a ping bring back an old position, under its own time or a new one', () => {
    const passing = [fix(0, 30), fix(1, 800), fix(2, 1600)];
    expect(run([cafe], [passing, ping(15, passing[0]), ping(30, passing[0])]).arrivals).toEqual([]);
    expect(run([cafe], [passing, fix(15, 30, { hint: 'ping' }), fix(30, 30, { hint: 'ping' })]).arrivals).toEqual([]);
  });

  it('finds the visit in a backlog sent newest first, and stays in the present', () => {
    const result = run([cafe], [fix(0, -2000), fix(60, 9000), uploaded(61, stay(10, 40, 10).reverse(), 5 * SECOND)]);
    expect(result.visits).toMatchObject([{ arrivedAt: at(10), leftAt: at(40), late: true }]);
    expect(result.state.devices[0].last.time).toBe(at(60));
  });

  it.each([1, 5, 27])('finds the same long stay in uploads of %i', (size) => {
    const fixes = [fix(0, -900), ...stay(5, 485, 15, { every: 20 }), fix(490, 900)];
    const batched = fixes.map((one, n) => ({
      ...one,
      received: (fixes[n - (n % size) + size - 1] ?? fixes.at(-1)).time,
    }));
    expect(run([cafe], batched).visits).toMatchObject([{ arrivedAt: at(5), leftAt: at(485) }]);
  });

  it.each([4 * 365 * DAY, 2 * HOUR])('is not frozen by a fix dated %i ms ahead', (aheadMs) => {
    const result = run([cafe], [fix(0, 5000, { time: at(0) + aheadMs }), stay(10, 20, 10)]);
    expect(result).toMatchObject({ arrivals: ['cafe@10'], setAside: ['future'] });
    expect(result.kept).toHaveLength(11);
  });

  it('sets aside fixes from a receiver whose week counter has rolled over', () => {
    const rolledOver = stay(0, 10, 10).map((one) => ({ ...one, written: one.time, time: one.time - 1024 * 7 * DAY }));
    expect(run([cafe], rolledOver)).toMatchObject({ arrivals: [], kept: [], setAside: Array(11).fill('wrong-clock') });
  });

  it('ignores hours of 0,0, but not the equator', () => {
    const result = run([cafe], [stay(-10, 0, 10), stay(30, 450, 0, { every: 28, lat: 0, lon: 0 }), fix(480, 10)]);
    expect(result).toMatchObject({ arrivals: ['cafe@-10'], departures: [], setAside: Array(16).fill('no-position') });
    const equator = { lat: 0, lon: 32.5 };
    expect(run([{ ...cafe, ...equator }], stay(0, 10, 0, equator)).arrivals).toEqual(['cafe@0']);
  });

  it.each([0, 1])('checks in once when a batch with a duplicate comes again %i ms later', (laterMs) => {
    const batch = uploaded(11, [...stay(0, 4, 10), ...stay(4, 10, 10)], 0);
    const result = run([cafe], [batch, shiftReceived(batch, laterMs)]);
    expect(result.arrivals).toEqual(['cafe@0']);
    // A batch that comes again cannot be told from late fixes, so history drops those repeats.
    expect(new Set(result.kept.map(({ time }) => time)).size).toBe(11);
  });

  it.each([
    ['in mid-visit', stay(0, 20, 10), stay(21, 40, 10), 1],
    ['during the dwell', [fix(0, 20), fix(1, 15), fix(2, 18)], [fix(9, 16)], 0],
  ])('checks in once across a restart %s', (_, before, after, earlier) => {
    const live = session([cafe]);
    live.feed(before);
    const restarted = new Simulation(live.simulation.rules, {
      state: JSON.parse(JSON.stringify(live.simulation.state)),
    });
    const decisions = after.flatMap((one) => restarted.feed(one)).filter(({ kind }) => kind !== 'keep');
    expect(decisions).toMatchObject(earlier ? [] : [{ kind: 'arrival', visit: { arrivedAt: at(0) } }]);
  });

  it.each([0, 5])('keeps fixes that a newer one and %i more overtook on the way to the queue', (more) => {
    const live = session([cafe]);
    live.feed(fix(0, -2000), uploaded(62, stay(60 - more, 60, 3000)));
    live.feed(uploaded(61, stay(10, 40, 10)));
    const { arrivals, kept } = live.finish();
    expect([arrivals, kept.length]).toEqual([['cafe@10'], 33 + more]);
  });

  it.each([30, 60])('waits for the next upload of a phone that sends one every %i minutes', (every) => {
    const fixes = [...stay(0, 175, 900), ...stay(177, 179, 0), ...stay(181, 200, 900)];
    const batched = fixes.map((one, n) => ({
      ...one,
      received: at(Math.floor(minuteOf(one.time) / every + 1) * every) + n,
    }));
    expect(run([cafe], batched).arrivals).toEqual([]);
  });

  it('lets a slow phone report again before a short dwell is finished by silence', () => {
    const walk = [-840, -420, 0, 420, 840].map((east, n) => fix(n * 5, east, { speed: 1.4 }));
    expect(run([{ ...cafe, dwell: 60 }], walk).arrivals).toEqual([]);
  });

  it('does not add up two brief stops with a drive between them', () => {
    const fixes = [stay(0, 3, 0), fix(4, 700, { speed: 12 }), fix(5, 1200), fix(6, 600, { speed: 12 }), stay(7, 10, 0)];
    expect(run([cafe], [...fixes, stay(11, 20, 600, { speed: 3 })]).arrivals).toEqual([]);
  });

  it("believes the phone's own visit report, however far from its last fix", () => {
    const { visits } = run([cafe], [stay(0, 10, 9000), fix(10, 0, { hint: 'stopped' }), fix(200, 0)]);
    expect(visits).toMatchObject([{ arrivedAt: at(10), decidedAt: at(15) }]);
  });

  it('is not drawn home by a run of strays from the tablet left there', () => {
    const tablet = { device: 'tablet' };
    const phone = [stay(0, 20, -2000), stay(25, 120, 0)];
    const strayed = [stay(1, 59, -2000, tablet), stay(60, 62, -2400, tablet), stay(63, 120, -2000, tablet)];
    expect(run([cafe, place('home', -2000)], [...phone, ...strayed]).arrivals).toEqual(['home@0', 'cafe@25']);
  });

  it('makes one visit of a day at home', () => {
    expect(run([cafe], stay(0, 1440, 5, { every: 15 }))).toMatchObject({ arrivals: ['cafe@0'], departures: [] });
  });

  it('announces nothing again when a day is sent twice more', () => {
    const day = [...stay(0, 30, 10), ...stay(35, 115, 2000), ...stay(120, 150, 10), ...stay(155, 170, 2000)];
    expect(run([cafe], [day, uploaded(200, day), uploaded(300, day)]).arrivals).toEqual(['cafe@0', 'cafe@120']);
  });
});

describe('clocks', () => {
  it("takes up set-aside fixes once the server's clock is put right", () => {
    const live = session([cafe]);
    live.feed(shiftReceived([...stay(0, 20, 0), ...stay(22, 29, 1500)], -30 * 365 * DAY));
    live.feed(stay(30, 32, 1500));
    const result = live.finish();
    expect(result.visits).toMatchObject([{ arrivedAt: at(0), leftAt: at(20), late: true }]);
    expect(result.kept).toHaveLength(32);
  });

  it('holds a bounded number of them, spread over the whole time', () => {
    const live = session([cafe]);
    live.feed(shiftReceived([...stay(0, 99, 900), ...stay(100, 120, 0), ...stay(121, 1500, 900)], -5 * DAY));
    expect(live.simulation.state.future).toHaveLength(500);
    live.feed(fix(1501, 900));
    expect(live.finish().arrivals).toEqual(['cafe@100']);
  });

  it('does not believe one misdated fix because the phone then slept past its date', () => {
    const misdated = (east) => fix(10, east, { time: at(130) });
    expect(run([cafe], [stay(0, 9, 3000), misdated(0), stay(210, 230, 3000)]).arrivals).toEqual([]);
    expect(run([cafe], [stay(0, 9, 0), misdated(5000), stay(210, 230, 0)]).arrivals).toEqual(['cafe@0']);
  });

  it('does not finish a dwell by one fix that is a few minutes ahead', () => {
    const ahead = fix(2.5, 0, { time: at(10) });
    expect(run([cafe], [stay(0, 2, 0), ahead, stay(4, 20, 900)]).arrivals).toEqual([]);
  });

  it('never acts on a future fix alone', () => {
    expect(run([cafe], [fix(0, 0, { time: at(120) })]).arrivals).toEqual([]);
  });

  it.each([3 * HOUR, -3 * HOUR])("checks in once when the server's clock is out by %i ms for a while", (errorMs) => {
    const live = session([cafe]);
    for (const fixes of [stay(0, 1, 0), shiftReceived(stay(2, 20, 0), errorMs), stay(21, 30, 0)]) live.feed(fixes);
    expect(live.finish()).toMatchObject({ arrivals: ['cafe@0'], departures: [] });
  });

  it('times a dwell afresh after the clock is set back', () => {
    const live = session([cafe]);
    live.feed(shiftReceived([fix(-1, -160)], 3 * HOUR));
    live.feed(fix(0, -80));
    expect(live.finish().visits).toMatchObject([{ decidedAt: at(6) }]);
  });

  it.each([4, -4])("copes with a phone's clock that is %i minutes out", (minutes) => {
    const { visits } = run([cafe], shiftReceived(stay(0, 20, 0), minutes * 60_000));
    expect(visits).toMatchObject([{ arrivedAt: at(0), decidedAt: at(5 + minutes), late: false }]);
  });

  it('sets aside a fix that is out of order by over a day, where no history is kept', () => {
    expect(run([cafe], [fix(2000, 3000), uploaded(2001, [fix(0, 0)])]).setAside).toEqual(['too-late']);
  });
});
