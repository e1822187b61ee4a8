import { describe, expect, it } from 'vitest';
import { at, fix, place, run, travel } from '../../test/journey.ts';

const cafe = place('cafe');

describe('a speed that the positions contradict', () => {
  it.each([15 / 3.6, 15 * 0.514 - 1, 0])('does not park a car at 15 m/s that reports %d', (speed) => {
    expect(run([cafe], [travel(0, 3, -2700, 0, { speed }), fix(18, 13_500, { speed })]).arrivals).toEqual([]);
  });

  it('does not keep a runner at 3 m/s on the road for reporting 11', () => {
    expect(run([cafe], travel(0, 4, -720, 0, { speed: 11 })).arrivals).toEqual(['cafe@4']);
  });

  it('is still believed when it has only just dropped', () => {
    expect(run([cafe], [travel(0, 2, -2700, -900), fix(3, 0, { speed: 4 })]).arrivals).toEqual(['cafe@3']);
  });
});

describe('stated visits', () => {
  const stated = (from, to) => [fix(from, 0, { hint: 'stopped' }), fix(to, 0, { hint: 'resumed' })];

  it('are two where hours lie between them, and one where minutes do', () => {
    expect(
      run([cafe], [stated(0, 20), stated(25, 60), stated(300, 330), fix(400, 250), fix(410, 900)]).visits,
    ).toMatchObject([
      { arrivedAt: at(0), leftAt: at(60) },
      { arrivedAt: at(300), leftAt: at(330) },
    ]);
  });
});
