import { columnsOf } from '../columns.ts';
import type { Findings } from '../findings.ts';
import { Row } from '../row.ts';
import { type JsonObject, listOf, objectOf } from '../values/json.ts';
import { positionOfLonLat } from '../values/positions.ts';
import { OPENING_TIMES } from '../values/times.ts';

/** Converters from GPX put the lists under `coordinateProperties`, or call the times `coordTimes`. Names may be plural. */
function fieldsOf(properties: JsonObject): { names: string[]; values: unknown[] } {
  const entries = Object.entries({ ...properties, ...objectOf(properties.coordinateProperties) });
  const lists = entries.filter(([, value]) => Array.isArray(value));
  const singular = (name: string): string =>
    name
      .replace(/^coord(?=Times)/, '')
      .replace(/ies$/, 'y')
      .replace(/(?<=time|stamp|speed)s$/i, '');
  // A single accuracy or device applies to every point. A single time or speed only sums up the line, so it is ignored.
  const { accuracy, device } = columnsOf(Object.keys(properties), false);
  const shared = entries.filter(
    ([name, value]) => !Array.isArray(value) && [accuracy?.key, device?.key].includes(name),
  );
  return {
    names: [...lists.map(([name]) => singular(name)), ...shared.map(([name]) => name)],
    values: [...lists.map(([, value]) => listOf(value).flat()), ...shared.map(([, value]) => value)],
  };
}

export function listsTimes(properties: JsonObject): boolean {
  const { names, values } = fieldsOf(properties);
  const { time } = columnsOf(names, true);
  return time !== undefined && listOf(values[Number(time.key)]).length > 0;
}

/** Points whose times, accuracies and speeds lie in lists of the same length. A time may also be a fourth coordinate. */
export function readSeries(points: unknown[], properties: JsonObject, found: Findings): void {
  const { names, values } = fieldsOf(properties);
  const columns = columnsOf(names, true);
  const hasTimes = listsTimes(properties);
  const isUneven = [columns.time, columns.accuracy].some((column) => {
    const { length } = listOf(column && values[Number(column.key)]);
    return length > 0 && length !== points.length;
  });
  if (!hasTimes && listOf(points[0]).length < 4) found.skip('a line with no times');
  else if (isUneven) found.skip('a line whose points differ in number from its times or accuracies');
  else {
    if (hasTimes && found.times.isUnread)
      found.times.restart(listOf(values[Number(columns.time?.key)]).slice(0, OPENING_TIMES));
    const used = Object.values(columns).map(({ key }) => Number(key));
    for (const [at, point] of points.entries()) {
      const cells: JsonObject = {};
      for (const key of used) cells[key] = Array.isArray(values[key]) ? values[key][at] : values[key];
      const row = new Row(cells, columns);
      row.addFix(found, positionOfLonLat(point), hasTimes ? row.time() : listOf(point)[3]);
    }
  }
}
