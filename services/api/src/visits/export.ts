import { isUsablePosition } from '@sojourn/core/geo';
import { distinctTags } from '@sojourn/core/text';
import { buildCalendar } from '@sojourn/destinations/calendar';
import { tagsByPlace, type VisitRecord, visits } from '@sojourn/journal';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { localityOf } from '@sojourn/venues/towns';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { spreadsheetCsv } from '../http/csv.ts';
import { download } from '../http/schemas.ts';
import { visitFilter, visitSelection } from './filter.ts';
import { spentJson, timesJson } from './views.ts';

/** Programs read these by position, so a new one goes last. */
const CSV_COLUMNS = [
  ...'number,name,lat,lon,arrivedAt,leftAt,duration,leftUncertain,timeZone,origin,id'.split(','),
  ...'localArrival,localDeparture,spent,estimated,unannounced,town,country,category,tags,note'.split(','),
];

type Row = Record<string, string | number | boolean | null>;

const clocks = new Map<string, Intl.DateTimeFormat>();

/** As 2026-03-04 09:00:00, which spreadsheets of any language read as a time. The Swedish locale writes it so. */
function localTime(time: number, timeZone: string): string {
  const clock =
    clocks.get(timeZone) ?? new Intl.DateTimeFormat('sv', { dateStyle: 'short', timeStyle: 'medium', timeZone });
  clocks.set(timeZone, clock);
  return clock.format(time);
}

function rowOf(visit: VisitRecord, placeTags: Map<string, string[]>, now: number): Row {
  const { number, arrivedAt, leftAt, leftUncertain, origin, id, place, unannounced = null, note = null } = visit;
  const { name, timeZone, category = null } = place;
  // An imported check-in may have no position.
  const { lat, lon } = isUsablePosition(place) ? place : { lat: null, lon: null };
  const { spent, estimated } = spentJson(visit, now);
  const tags = distinctTags([...(placeTags.get(place.id) ?? []), ...(visit.tags ?? [])]).join(', ');
  return {
    ...{ number, name, lat, lon, ...timesJson(visit), leftUncertain, timeZone, origin, id },
    localArrival: localTime(arrivedAt, timeZone),
    localDeparture: leftAt === null ? null : localTime(leftAt, timeZone),
    ...{ spent, estimated, unannounced, ...localityOf(place), category, tags, note },
  };
}

function toGeoJson(rows: Row[]): string {
  const features = rows.map(({ lat, lon, ...properties }) => {
    return { type: 'Feature', geometry: lat === null ? null : { type: 'Point', coordinates: [lon, lat] }, properties };
  });
  return JSON.stringify({ type: 'FeatureCollection', features });
}

const TYPES = {
  csv: 'text/csv; charset=utf-8',
  geojson: 'application/geo+json',
  ics: 'text/calendar; charset=utf-8',
};

export const exportRoutes: Routes = (api, platform) => {
  api.get('/visits/export', {
    schema: {
      summary: 'Download the visits that stand, oldest first, as CSV, GeoJSON or iCalendar',
      querystring: z.strictObject({ format: z.enum(['csv', 'geojson', 'ics']), ...visitFilter.shape }),
      ...download(...Object.values(TYPES)),
    },
    async handler({ user, query }, reply) {
      const records: VisitRecord[] = [];
      const selection = await visitSelection(platform, user, query);
      const where = { ...selection.where, status: 'checked-in', origin: { ne: 'trial' } };
      for await (const rows of platform.store.pages(visits, user.id, { where, orderBy: 'arrivedAt' })) {
        records.push(...rows.map(({ value }) => value).filter(selection.isShown));
      }
      async function write(): Promise<string> {
        if (query.format === 'ics') return buildCalendar('Sojourn', records);
        const placeTags = await tagsByPlace(platform.store, user.id);
        const rows = await mapInSlices(user.id, records, (visit) => rowOf(visit, placeTags, platform.clock.now()));
        return query.format === 'csv' ? spreadsheetCsv(CSV_COLUMNS, rows) : toGeoJson(rows);
      }
      const file = Buffer.from(await write());
      reply
        .type(TYPES[query.format])
        .header('content-disposition', `attachment; filename="sojourn-visits.${query.format}"`);
      return reply.send(file);
    },
  });
};
