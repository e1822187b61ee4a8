import { expect, it } from 'vitest';
import { place, polygonPlace } from '../../test/journey.ts';
import { shapesOverlap } from './overlap.ts';

function box(west, south, east, north) {
  const corners = [
    [west, south],
    [east, south],
    [east, north],
    [west, north],
  ];
  return polygonPlace('box', [corners]);
}

it.each([
  ['circles that cross', place('a', 0), place('b', 190), true],
  ['circles apart', place('a', 0), place('b', 210), false],
  ['a circle over a side', place('a', 0), box(90, -500, 200, 500), true],
  ['a circle beside a long polygon', place('a', 0), box(110, -500, 200, 500), false],
  ['the same polygon', box(0, 0, 100, 100), box(0, 0, 100, 100), true],
  ['one polygon inside another', box(0, 0, 900, 900), box(700, 700, 750, 750), true],
  ['polygons that cross with no corner inside', box(-900, 0, 500, 20), box(0, -300, 20, 800), true],
  ['polygons side by side', box(0, 0, 20, 900), box(30, 0, 50, 900), false],
])('tells whether shapes overlap: %s', (_, a, b, expected) => {
  expect([shapesOverlap(a, b), shapesOverlap(b, a)]).toEqual([expected, expected]);
});
