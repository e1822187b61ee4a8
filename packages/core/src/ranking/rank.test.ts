import { describe, expect, it } from 'vitest';
import { offsetPosition } from '../geo/geometry.ts';
import { DAY, HOUR, MINUTE } from '../time/time.ts';
import { habitOf } from './categories.ts';
import { slotOf } from './habits.ts';
import { isClosed } from './opening-hours.ts';
import { rankVenues, SURE } from './rank.ts';

const HERE = { lat: 49.1, lon: 2.9 };
const MONDAY = Date.parse('2026-03-02T00:00:00Z');
const east = (metres, north = 0) => offsetPosition(HERE, metres, north);
const venue = (category, metres, more = {}) => ({
  ...{ id: category, name: category, category, source: 'catalogue', past: [] },
  ...east(metres),
  ...more,
});
const stayAt = (hour, minutes = 30, more = {}) => {
  const from = MONDAY + hour * HOUR;
  return { ...HERE, from, to: from + minutes * MINUTE, ...more };
};
/** Visits like that stay, on the day before unless said otherwise. */
const been = (count, { from, to }, daysAgo = 1) => ({
  past: [{ count, time: from - daysAgo * DAY, slot: slotOf(from - DAY, to - DAY, 'UTC') }],
});
const best = (stay, venues, haunts = []) => rankVenues(stay, 'UTC', venues, haunts)[0];

describe('the likeliest venue', () => {
  it('is the nearer of two alike, with room left for neither', () => {
    const [first, second] = rankVenues(stayAt(12), 'UTC', [venue('Bar', 40), venue('Pub', -10)]);
    expect(first).toMatchObject({ name: 'Pub', distance: expect.closeTo(10, 1) });
    expect(first.probability + second.probability).toBeLessThan(0.99);
  });

  it('goes by the local hour', () => {
    const venues = [venue('Café', 15), venue('Nightlife Spot', -15)];
    expect(best(stayAt(8), venues).name).toBe('Café');
    expect(rankVenues(stayAt(8), 'Pacific/Honolulu', venues)[0].name).toBe('Nightlife Spot');
  });

  it('goes by the length of the stay, unless it may yet last', () => {
    const venues = [venue('Convenience store', 10), venue('Cinema', -15)];
    expect(best(stayAt(19, 8), venues).name).toBe('Convenience store');
    expect(best(stayAt(19, 130), venues).name).toBe('Cinema');
    expect(best(stayAt(19, 8, { isUnderWay: true }), venues).name).toBe('Cinema');
  });

  it('is open, unless the user is often there out of hours', () => {
    const [stay, openingHours] = [stayAt(7), 'Mo-Fr 11:00-18:00'];
    expect(best(stay, [venue('Café', 5, { openingHours }), venue('Bakery', 25)]).name).toBe('Bakery');
    expect(best(stay, [venue('Café', 5, { openingHours, ...been(9, stay) })]).probability).toBeGreaterThan(SURE);
  });

  it('is measured to its outline', () => {
    const corners = [east(-20, -200), east(600, -200), east(600, 200), east(-20, 200)];
    const park = venue('Park', 290, { polygon: [corners.map(({ lat, lon }) => [lon, lat])] });
    expect(best(stayAt(15), [park, venue('Café', -60)])).toMatchObject({ name: 'Park', distance: 0 });
    expect(best(stayAt(15), [park, venue('Café', 5)]).name).toBe('Café');
  });

  it('is the large building that holds the stay, before a café beside it', () => {
    const corners = [east(-20, -50), east(70, -50), east(70, 50), east(-20, 50)];
    const store = venue('Department store', 25, { polygon: [corners.map(({ lat, lon }) => [lon, lat])] });
    expect(best(stayAt(15), [store, venue('Café', -22), venue('Bakery', 10)]).name).toBe('Department store');
    expect(best(stayAt(15), [store, venue('Bakery', 10, been(3, stayAt(15)))]).name).toBe('Bakery');
  });

  it('is of a kind that the user has tried nearby', () => {
    const pair = [venue('Shop', 15), venue('Food', -15)];
    const after = (category) => best(stayAt(12), [...pair, venue(category, 140, been(1, stayAt(12)))]).name;
    expect([after('Supermarket'), after('Eatery')]).toEqual(['Shop', 'Food']);
  });

  it('is above all where the user goes at that hour, and went lately', () => {
    const [morning, evening] = [stayAt(8), stayAt(19)];
    const venues = [venue('Shop', 5), venue('Gym', 30, been(8, morning)), venue('Pool', -30, been(8, evening))];
    expect([best(morning, venues).name, best(evening, venues).name]).toEqual(['Gym', 'Pool']);
    expect(best(morning, [venue('Shop', 5), venue('Gym', 30, been(8, morning, 3000))]).name).toBe('Shop');
  });
});

describe('a guess', () => {
  const noon = stayAt(12);
  const regular = venue('Supermarket', 15, been(30, noon));
  const others = [venue('Bar', 130), venue('Bank', -130), venue('Gym', 140)];

  it('is sure of a regular’s venue, and of one that stands apart in a full catalogue', () => {
    expect(best(noon, [regular]).probability).toBeGreaterThan(0.99);
    expect(best(noon, [venue('Shop', 0), ...others]).probability).toBeGreaterThan(SURE);
  });

  it('is no less sure for a regular’s other venue down the street', () => {
    const other = venue('Gym', 145, been(30, noon));
    expect(best(noon, [venue('Shop', 10, been(2, noon)), other]).probability).toBeGreaterThan(SURE);
  });

  it.each([
    ['a lone venue, for a whole night', stayAt(22, 9 * 60), [venue('Shop', 0, { category: 'Shop & Service' })]],
    ['a new venue, while the stay is under way', { ...noon, isUnderWay: true }, [venue('Shop', 0), ...others]],
    ['a new venue from the look-up', noon, [venue('Shop', 0, { source: 'lookup' }), ...others]],
    ['a regular’s venue down the street', noon, [{ ...regular, ...east(110) }]],
    ['a regular’s shop, for a whole night', stayAt(22, 9 * 60), [regular]],
    ['a regular’s shop that is closed', stayAt(23), [{ ...regular, openingHours: '08:00-20:00' }]],
    ['a regular’s venue, from a coarse fix', { ...noon, accuracy: 1000 }, [regular]],
  ])('is not sure of %s', (_, stay, venues) => {
    expect(best(stay, venues).probability).toBeLessThan(0.85);
  });

  it('doubts the shop beside an unnamed home, and not the hotel that explains the nights', () => {
    const nights = [{ ...HERE, count: 25, time: noon.from - 12 * DAY }];
    expect(best(noon, [{ ...regular, ...east(40) }], nights).probability).toBeLessThan(SURE);
    expect(best(noon, [venue('Shop', 10), venue('Hotel', 20)], nights).name).toBe('Hotel');
  });
});

it.each([
  ['Coffee Shop', 'Café'],
  ['Hotel Bar', 'Nightlife Spot'],
  ['Sports shop', 'Shop & Service'],
  ['Italian Restaurant', 'Restaurant'],
  ['Fast Food Restaurant', 'Restaurant'],
  ['Post office', 'Supermarket'],
  ["Doctor's Office", 'Dentist'],
  ['Railway station', 'Travel & Transport'],
])('%s has the habits of %s', (category, like) => {
  expect(habitOf(category)).toBe(habitOf(like));
  expect(habitOf(category)).not.toBe(habitOf('Something else'));
});

it.each([
  ['Mo-Fr 09:00-17:00; Sa 10:00-14:00', { 'mo 12': false, 'mo 18': true, 'sa 15': true, 'su 12': true }],
  ['Mo-Su 09:00-12:00, 14:00-18:00; We off; PH off', { 'tu 13': true, 'tu 15': false, 'we 15': true }],
  ['Fr-Su 20:00-04:00', { 'mo 2': false, 'tu 2': true, 'fr 2': true, 'sa 2': false }],
  ['Mo-Fr 08:00-12:00, Mo,We 16:00-24:00', { 'mo 9': false, 'mo 23': false, 'tu 23': true }],
  ['24/7', { 'su 3': false }],
  ['PH off', { 'su 3': false }],
  ['Mo-Fr 09:00-17:00; Jun-Aug Su 00:00-24:00', { 'su 3': false }],
])('reads when %s is closed', (openingHours, expected) => {
  const found = Object.keys(expected).map((when) => {
    const [day, hour] = when.split(' ');
    return [when, isClosed(openingHours, ('mo tu we th fr sa su'.indexOf(day) * 8 + Number(hour)) * 60)];
  });
  expect(Object.fromEntries(found)).toEqual(expected);
});
