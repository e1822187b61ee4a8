import { describe, expect, it } from 'vitest';
import { at, fix, place, run, stay, travel } from '../../test/journey.ts';

const places = [place('cafe'), place('work', 2500)];
const approach = travel(0, 3, -1800, 0);

describe('two fixes with one time', () => {
  const event = fix(10, 0, { hint: 'entered' });
  const arrival = fix(10, 2450, { speed: 1 });

  it.each([
    ['before', [event, arrival]],
    ['after', [arrival, event]],
    ['before and after', [event, arrival, event, arrival]],
  ])('ignores a region event with the previous position, sent %s the true one', (_, pair) => {
    const { arrivals, kept } = run(places, [approach, pair, fix(120, 3200, { speed: 11 })]);
    expect(arrivals).toEqual(['work@10']);
    expect(kept.filter(({ time }) => time === at(10))).toEqual([arrival]);
  });

  it.each([
    ['from a mast', fix(10, 1900, { accuracy: 900 })],
    ['far less sharp', fix(10, 2370, { accuracy: 90 })],
  ])('takes the sharp fix over one %s, in either order', (_, worse) => {
    for (const pair of [
      [worse, arrival],
      [arrival, worse],
    ]) {
      const { arrivals, kept } = run(places, [approach, pair, pair]);
      expect(arrivals).toEqual(['work@10']);
      expect(kept.at(-1)).toEqual(arrival);
    }
  });

  it('never lets a stray that comes twice bear itself out', () => {
    const stray = fix(10.2, 2500);
    const { arrivals } = run(
      [places[0], place('work', 2500, { dwell: 0 })],
      [stay(0, 10, 0), stray, stray, fix(11, 0)],
    );
    expect(arrivals).toEqual(['cafe@0']);
  });
});
