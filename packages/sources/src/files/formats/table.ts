import type { Findings } from '../findings.ts';
import { addPlace } from '../place-settings.ts';
import { addPolygon, ringsOf } from '../polygon.ts';
import { Row } from '../row.ts';
import type { JsonObject } from '../values/json.ts';

/** Place lists often have a date on which each place was saved, so a time alone does not make a fix. */
export function isPlace({ columns }: Row, found: Findings): boolean {
  if (found.kind === 'places') return !columns.time || Boolean(columns.name ?? columns.radius);
  if (!columns.time && !columns.date) return found.kind !== 'fixes' || Boolean(columns.name ?? columns.radius);
  if (found.kind === 'fixes') return false;
  return Boolean(columns.name && (columns.radius ?? columns.dwell ?? (columns.lat ? undefined : columns.link)));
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
