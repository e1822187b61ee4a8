import { expect, test } from 'vitest';
import { homeAssistant } from './home-assistant.ts';
import { locate } from './zones.ts';

const START = Date.UTC(2026, 7, 1);
const zone = (id, name, latitude, radius) => ({
  entity_id: `zone.${id}`,
  attributes: { friendly_name: name, latitude, longitude: 1, radius },
});
const ZONES = homeAssistant.zones.read([
  zone('home', 'Our flat', 1, 100),
  zone('town', 'Town', 2, 5000),
  zone('work', 'Work', 3, 80),
  zone('shop', 'Shop', 4, 50),
  zone('shop_2', 'Shop', 5, 50),
]);
const gps = (latitude) => ({ latitude, longitude: 1, gps_accuracy: 9 });
const inZones = (...ids) => ({ in_zones: ids.map((id) => `zone.${id}`) });

/** The first of `states` is the one before the range. Gives each fix as its latitude, accuracy and hint. */
function fixesOf(states) {
  const rows = states.map(([state, attributes], n) => ({
    state,
    attributes,
    last_updated: new Date(START - 1 + n * 60_000).toISOString(),
  }));
  const reports = homeAssistant.history('person.me', { from: START, to: START + 3_600_000 }).read([rows]);
  return locate(reports, ZONES).map(({ lat, accuracy, hint = '' }) => `${lat} ${accuracy} ${hint}`.trim());
}

test.each([
  ['the smallest of several zones', [['not_home'], ['home', inZones('town', 'home')]], ['1 100 stopped']],
  ['a passive zone', [['not_home'], ['not_home', inZones('work')]], ['3 80 stopped']],
  ['a state alone', [['not_home'], ['home'], ['Work']], ['1 100 stopped', '1 100 left', '3 80 stopped']],
  ['a shared name, a room and a deleted zone', [['not_home'], ['Shop'], ['Kitchen'], ['Gym', inZones('gym')]], []],
  ['a stay that began before the range, through a restart', [['home'], ['unavailable'], ['unknown'], ['home']], []],
  [
    'a zone inside the last',
    [
      ['Town', inZones('town')],
      ['home', inZones('home', 'town')],
    ],
    ['1 100 stopped'],
  ],
  ['coordinates beside a zone', [['not_home'], ['home', { ...gps(1.0001), ...inZones('home') }]], ['1.0001 9']],
  ['stale coordinates on leaving', [['Work', gps(3)], ['home'], ['Work', gps(3)]], ['1 100 stopped', '1 100 left']],
  [
    'new coordinates on leaving',
    [['Work', gps(3)], ['home'], ['not_home', gps(7)]],
    ['1 100 stopped', '1 100 left', '7 9'],
  ],
  ['coordinates of unknown age on leaving', [['home'], ['Work', gps(3)], ['not_home', gps(7)]], ['1 100 left', '7 9']],
  [
    'a phone at home that the router loses',
    [['home', gps(1)], ['home'], ['home', gps(1)], ['home']],
    ['1 100 stopped'],
  ],
])('%s', (_name, states, fixes) => {
  expect(fixesOf(states)).toEqual(fixes);
});

test('an entity that its integration no longer provides is not listed', () => {
  const orphan = { entity_id: 'device_tracker.old', state: 'unavailable', attributes: { restored: true } };
  expect(homeAssistant.devices.read([orphan])).toEqual([]);
});
