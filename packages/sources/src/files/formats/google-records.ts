import type { Findings } from '../findings.ts';
import { type JsonObject, nameOf, objectOf } from '../values/json.ts';
import { accuracyOf, speedOf } from '../values/numbers.ts';
import { positionOfE7 } from '../values/positions.ts';

/** Takeout's Records.json, once called Location History.json. */
export function readGoogleRecord(record: JsonObject, found: Findings): boolean {
  if (record.latitudeE7 === undefined && record.longitudeE7 === undefined) return false;
  const fix = found.addFix(positionOfE7(record.latitudeE7, record.longitudeE7), record.timestamp ?? record.timestampMs);
  if (fix) {
    fix.accuracy = accuracyOf(record.accuracy);
    fix.speed = speedOf(record.velocity);
    fix.device = nameOf(record.deviceTag) || undefined;
  }
  return true;
}

/** The raw positions of Takeout's Timeline Edits.json. */
export function readGoogleEdit(record: JsonObject, found: Findings): boolean {
  const signal = objectOf(objectOf(record.rawSignal).signal);
  if (signal.position === undefined) return false;
  const { point, timestamp, accuracyMm, speedMetersPerSecond } = objectOf(signal.position);
  const fix = found.addFix(positionOfE7(objectOf(point).latE7, objectOf(point).lngE7), timestamp);
  if (fix) {
    fix.accuracy = accuracyOf(accuracyMm, { scale: 0.001 });
    fix.speed = speedOf(speedMetersPerSecond);
    fix.device = nameOf(record.deviceId) || undefined;
  }
  return true;
}
