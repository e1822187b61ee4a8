import { isUsablePosition, type Reading } from '@sojourn/core/geo';
import { isoTime } from '@sojourn/core/time';
import { type JsonObject, listOf, objectOf, textOf } from '../files/values/json.ts';
import { accuracyOf } from '../files/values/numbers.ts';
import { positionOf } from '../files/values/positions.ts';
import { readingOf, timeOf } from '../push/values.ts';
import { type Question, type TrackedDevice, type Tracker, usable } from './tracker.ts';
import type { Report, Zone } from './zones.ts';

const TRACKED_ENTITY = /^(person|device_tracker)\.\w+$/;
/** An entity passes through these states at every restart, so they do not mean that its owner moved. */
const UNINFORMATIVE_STATES = ['unknown', 'unavailable', ''];

function nameOf({ entity_id, attributes }: JsonObject): string {
  return textOf(objectOf(attributes).friendly_name) || textOf(entity_id);
}

function positionKindOf({ state, attributes }: JsonObject): TrackedDevice['position'] {
  const { latitude, longitude } = objectOf(attributes);
  const position = positionOf(latitude, longitude);
  if (position && isUsablePosition(position)) return 'coordinates';
  return UNINFORMATIVE_STATES.includes(textOf(state)) ? 'none' : 'zones';
}

function readDevice(state: JsonObject): TrackedDevice[] {
  // The placeholder for an entity that its integration no longer provides.
  if (objectOf(state.attributes).restored === true) return [];
  return [
    {
      id: textOf(state.entity_id),
      name: nameOf(state),
      lastSeenAt: timeOf(state.last_updated),
      position: positionKindOf(state),
    },
  ];
}

function readZone(state: JsonObject): Zone[] {
  const { latitude, longitude, radius } = objectOf(state.attributes);
  const position = positionOf(latitude, longitude);
  if (!position || !isUsablePosition(position)) return [];
  return [{ id: textOf(state.entity_id), name: nameOf(state), ...position, radius: accuracyOf(radius) }];
}

function states<Item>(entities: RegExp, read: (state: JsonObject) => Item[]): Question<Item[]> {
  const wanted = ({ entity_id }: JsonObject): boolean => entities.test(textOf(entity_id));
  return {
    path: '/api/states',
    read: (json) => (Array.isArray(json) ? json.map(objectOf).filter(wanted).flatMap(read) : undefined),
  };
}

/** `in_zones` holds passive zones too, which the state never names. Older versions have only the state. */
function zonesOf({ state, attributes }: JsonObject): string[] {
  const listed = listOf(objectOf(attributes).in_zones).map(textOf);
  if (listed.length > 0 || state === 'not_home') return listed;
  return [state === 'home' ? 'zone.home' : textOf(state)];
}

function readCoordinates({ attributes }: JsonObject, time: number): Reading | undefined {
  const { latitude, longitude, gps_accuracy } = objectOf(attributes);
  return usable([readingOf(positionOf(latitude, longitude), time, accuracyOf(gps_accuracy), undefined)])[0];
}

function isSamePosition(a: Reading, b: Reading | undefined): boolean {
  return a.lat === b?.lat && a.lon === b.lon && a.accuracy === b.accuracy;
}

/**
 * Home Assistant gives no time of measuring, and restamps a state when any attribute changes. So only a change of
 * position or of zones is reported. When a router loses a person, their state falls back to the phone's last
 * coordinates, which are not a new fix.
 */
function readHistory(rows: JsonObject[]): Report[] {
  const reports: Report[] = [];
  let lastMeasured: Reading | undefined;
  // The zones that serve as the position, until there are newer coordinates.
  let currentZones: string[] = [];
  for (const row of rows) {
    const time = timeOf(row.last_updated);
    if (time === undefined || UNINFORMATIVE_STATES.includes(textOf(row.state))) continue;
    const [zones, measured] = [zonesOf(row), readCoordinates(row, time)];
    // Coordinates that follow a router's report may be days old. With no earlier ones to compare, take them as already
    // seen.
    if (currentZones.length > 0) lastMeasured ??= measured;
    if (currentZones.some((zone) => !zones.includes(zone))) {
      // Dated 1 ms earlier, as a device can have only one fix at a time, and this row may give another.
      reports.push({ time: time - 1, zones: currentZones, hint: 'left' });
      currentZones = [];
    }
    if (measured && !isSamePosition(measured, lastMeasured)) {
      reports.push(measured);
      lastMeasured = measured;
      currentZones = [];
    } else if (!measured && zones.length > currentZones.length) {
      reports.push({ time, zones, hint: 'stopped' });
      currentZones = zones;
    }
  }
  return reports;
}

export const homeAssistant: Tracker = {
  name: 'Home Assistant',
  deviceId: { pattern: TRACKED_ENTITY, description: 'an entity such as person.me or device_tracker.phone' },
  devices: states(TRACKED_ENTITY, readDevice),
  zones: states(/^zone\./, readZone),
  history: (deviceId, { from, to }) => ({
    // The first row is the state before the range, restamped to just before it: it serves only to compare with.
    path: `/api/history/period/${isoTime(from - 1)}`,
    // By default, Home Assistant leaves out changes of position that do not change the state.
    query: { filter_entity_id: deviceId, end_time: isoTime(to), significant_changes_only: '0' },
    read: (json) =>
      Array.isArray(json) ? readHistory(listOf(json[0]).map(objectOf)).filter(({ time }) => time >= from) : undefined,
  }),
};
