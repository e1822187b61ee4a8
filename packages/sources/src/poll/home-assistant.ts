import { isUsablePosition, type Reading } from '@sojourn/core/fix';
import type { PlaceDraft } from '@sojourn/core/place';
import { isoTime } from '@sojourn/core/time';
import { type JsonObject, listOf, objectOf, textOf } from '../files/values/json.ts';
import { accuracyOf } from '../files/values/numbers.ts';
import { positionOf } from '../files/values/positions.ts';
import { readingOf, timeOf } from '../push/values.ts';
import { type Question, type TrackedDevice, type Tracker, usable } from './tracker.ts';

const TRACKED_ENTITY = /^(person|device_tracker)\.\w+$/;

function nameOf({ entity_id, attributes }: JsonObject): string {
  return textOf(objectOf(attributes).friendly_name) || textOf(entity_id);
}

function readDevice(state: JsonObject): TrackedDevice[] {
  return [{ id: textOf(state.entity_id), name: nameOf(state), lastSeenAt: timeOf(state.last_updated) }];
}

function readZone(state: JsonObject): PlaceDraft[] {
  const { latitude, longitude, radius } = objectOf(state.attributes);
  const position = positionOf(latitude, longitude);
  if (!position || !isUsablePosition(position)) return [];
  return [{ name: nameOf(state), ...position, radius: accuracyOf(radius) }];
}

function states<Item>(entities: RegExp, read: (state: JsonObject) => Item[]): Question<Item[]> {
  const wanted = ({ entity_id }: JsonObject): boolean => entities.test(textOf(entity_id));
  return {
    path: '/api/states',
    read: (json) => (Array.isArray(json) ? json.map(objectOf).filter(wanted).flatMap(read) : undefined),
  };
}

/**
 * A state has no time of measuring, and is restamped when any attribute changes, so only a changed position is a fix.
 * The first row is the state before the range, restamped to just before it: it serves only to compare with.
 */
function readHistory(rows: JsonObject[], from: number): Reading[] {
  const readings = usable(
    rows.map(({ attributes, last_updated }) => {
      const { latitude, longitude, gps_accuracy } = objectOf(attributes);
      return readingOf(positionOf(latitude, longitude), timeOf(last_updated), accuracyOf(gps_accuracy), undefined);
    }),
  );
  return readings.filter(({ time, lat, lon, accuracy }, index) => {
    const before = readings[index - 1];
    return time >= from && !(before?.lat === lat && before.lon === lon && before.accuracy === accuracy);
  });
}

export const homeAssistant: Tracker = {
  name: 'Home Assistant',
  deviceId: { pattern: TRACKED_ENTITY, description: 'an entity such as person.me or device_tracker.phone' },
  devices: states(TRACKED_ENTITY, readDevice),
  places: states(/^zone\./, readZone),
  history: (deviceId, { from, to }) => ({
    path: `/api/history/period/${isoTime(from - 1)}`,
    // Moves within one state are not significant to it.
    query: { filter_entity_id: deviceId, end_time: isoTime(to), significant_changes_only: '0' },
    read: (json) => (Array.isArray(json) ? readHistory(listOf(json[0]).map(objectOf), from) : undefined),
  }),
};
