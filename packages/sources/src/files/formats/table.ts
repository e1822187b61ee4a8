import type { Position } from '@sojourn/core/geo';
import type { Findings } from '../findings.ts';
import { rowOf } from '../layout.ts';
import { addPlace } from '../place-settings.ts';
import { addPolygon, ringsOf } from '../polygon.ts';
import type { Row } from '../row.ts';
import { hasDateAndClock } from '../values/dates.ts';
import { type JsonObject, textOf } from '../values/json.ts';
import { readSeries } from './series.ts';

const VISIT = /visit|stay|stop/i;
const JOURNEY = /^(activity|trip|journey|travel|track|route|mov(e|ing)|driv(e|ing)|walk(ing)?$|transport$)/i;
const DECLINED = /^(declined|rejected|cancell?ed|deleted)$/i;
/** Unix time, or a spreadsheet's count of days with a time of day. */
const NUMERIC_TIME = /^(\d{9}|\d{5}[.,]\d)/;

/** Place lists often give the date on which each place was saved, so a date or time alone does not make a fix. */
function isPlace(row: Row, found: Findings): boolean {
  const { time, date, moment, created, name, radius, dwell, lat, link } = row.columns;
  const isDescribed = Boolean(name ?? radius);
  if (found.kind === 'places') return !time || isDescribed;
  if (!time && !date) {
    if (!moment && !created) return found.kind !== 'fixes' || isDescribed;
    return isDescribed && Boolean(radius || dwell || !moment || !row.isMeasured);
  }
  if (found.kind === 'fixes') return false;
  const hasClock = time || /:|^\d{9}/.test(textOf(row.cell(date)));
  return Boolean(name && (radius || dwell || !hasClock || (link && !lat)));
}

/**
 * Whether the row's start and end make it a visit or journey. A fix may also carry those of its trip, and a place those
 * of its opening hours or season.
 */
function hasSpan(row: Row, found: Findings): boolean {
  const { start, startDate, end, endDate, time, kind, name, radius, dwell } = row.columns;
  if (!(start ?? startDate) || (name && !(end ?? endDate)) || dwell) return false;
  const isFence = name && radius && found.kind !== 'fixes';
  if ((time || isFence) && !VISIT.test(textOf(row.cell(kind)))) return false;
  const text = textOf(row.span()[0]);
  return NUMERIC_TIME.test(text) || hasDateAndClock(text);
}

function readSpan(row: Row, found: Findings, position: Position | undefined): void {
  const { kind, status, name, end, endDate } = row.columns;
  const isVisit = (end ?? endDate ?? kind) && !JOURNEY.test(textOf(row.cell(kind)));
  if (DECLINED.test(textOf(row.cell(status)))) found.skip('a visit that was declined or cancelled');
  else if (found.kind === 'places') {
    const title = textOf(row.cell(name));
    if (isVisit && title) addPlace(found, row, position, undefined, `${title} ${position?.lat} ${position?.lon}`);
  } else if (isVisit) row.addStay(found, position);
  else row.addFix(found, position, row.span()[0]);
}

/** A CSV row, a flat JSON object or a point's properties: a visit, a place or a fix. */
export function readRow(row: Row, found: Findings, position = row.position()): void {
  const { time, date, moment, created } = row.columns;
  if (hasSpan(row, found)) readSpan(row, found, position);
  else if (isPlace(row, found)) addPlace(found, row, position);
  else if (created && !(time ?? date ?? moment) && !row.isMeasured) {
    found.skip(
      'its only time is when the record was made or changed; if someone was there then, call that column "time"',
    );
  } else row.addFix(found, position);
}

/** An object such as `{"time", "lat", "lon"}`, which is also what `sojourn convert --json` prints. */
export function readFlatObject(record: JsonObject, found: Findings): boolean {
  const row = rowOf(record);
  const { lat, lon } = row.columns;
  const [lats, lons] = [row.cell(lat), row.cell(lon)];
  if (!(lat && lon) && !Number.isFinite(row.position()?.lat)) return false;
  if (Array.isArray(lats) && Array.isArray(lons)) {
    readSeries(
      lats.map((value, at) => [lons[at], value]),
      record,
      found,
    );
  } else if (Array.isArray(record.polygon)) addPolygon(found, row, ringsOf(record.polygon));
  else readRow(row, found);
  return true;
}
