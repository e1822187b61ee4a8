import type { Findings } from '../findings.ts';
import { addPlace } from '../place-settings.ts';
import { addPolygon, ringsOf } from '../polygon.ts';
import { Row } from '../row.ts';
import { type JsonObject, textOf } from '../values/json.ts';

/** Place lists often give the date on which each place was saved, so a date or time alone does not make a fix. */
export function isPlace(row: Row, found: Findings): boolean {
  const { time, date, name, radius, dwell, lat, link } = row.columns;
  const isDescribed = Boolean(name ?? radius);
  if (found.kind === 'places') return !time || isDescribed;
  if (!time && !date) return found.kind !== 'fixes' || isDescribed;
  if (found.kind === 'fixes') return false;
  const hasClock = time || /:|^\d{9}/.test(textOf(row.cell(date)));
  return Boolean(name && (radius || dwell || !hasClock || (link && !lat)));
}

/** A CSV row or a flat JSON object. */
export function readRow(row: Row, found: Findings): void {
  if (isPlace(row, found)) addPlace(found, row, row.position());
  else row.addFix(found, row.position());
}

/** An object such as `{"time", "lat", "lon"}`, which is also what `sojourn convert --json` prints. */
export function readFlatObject(record: JsonObject, found: Findings): boolean {
  const row = Row.of(record);
  if (!(row.columns.lat && row.columns.lon)) return false;
  if (Array.isArray(record.polygon)) addPolygon(found, row, ringsOf(record.polygon));
  else readRow(row, found);
  return true;
}
