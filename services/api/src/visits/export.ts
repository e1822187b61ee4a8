import { isUsablePosition } from '@sojourn/core/geo';
import { buildCalendar } from '@sojourn/destinations/calendar';
import { type VisitRecord, visits } from '@sojourn/journal';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { visitFilter, visitSelection } from './filter.ts';
import { timesJson } from './views.ts';

const CSV_HEADER = 'number,name,lat,lon,arrivedAt,leftAt,duration,leftUncertain,timeZone,origin,id';

function flatten(visit: VisitRecord): Record<string, string | number | boolean | null> {
  const { number, leftUncertain, origin, id } = visit;
  const { name, timeZone } = visit.place;
  // An imported check-in may have no position.
  const { lat, lon } = isUsablePosition(visit.place) ? visit.place : { lat: null, lon: null };
  return { number, name, lat, lon, ...timesJson(visit), leftUncertain, timeZone, origin, id };
}

async function toCsv(records: VisitRecord[]): Promise<string> {
  const { default: papa } = await import('papaparse');
  const fields = CSV_HEADER.split(',');
  // The library's own pattern misses a formula with a line break. The byte order mark tells Excel that the text is
  // UTF-8.
  return `\uFEFF${papa.unparse({ fields, data: records.map(flatten) }, { escapeFormulae: /^\s*[=+\-@\t\r]/ })}\r\n`;
}

function toGeoJson(records: VisitRecord[]): string {
  const features = records.map(flatten).map(({ lat, lon, ...properties }) => {
    return { type: 'Feature', geometry: lat === null ? null : { type: 'Point', coordinates: [lon, lat] }, properties };
  });
  return JSON.stringify({ type: 'FeatureCollection', features });
}

const FORMATS = {
  csv: { type: 'text/csv; charset=utf-8', write: toCsv },
  geojson: { type: 'application/geo+json', write: toGeoJson },
  ics: { type: 'text/calendar; charset=utf-8', write: (records: VisitRecord[]) => buildCalendar('Sojourn', records) },
};

export const exportRoutes: Routes = (api, platform) => {
  api.get('/visits/export', {
    schema: {
      summary: 'Download check-ins and imported visits, oldest first, as CSV, GeoJSON or iCalendar',
      querystring: z.strictObject({ format: z.enum(['csv', 'geojson', 'ics']), ...visitFilter.shape }),
    },
    async handler({ user, query }, reply) {
      const records: VisitRecord[] = [];
      const selection = await visitSelection(platform, user, query);
      const where = { ...selection.where, status: 'checked-in', origin: { ne: 'trial' } };
      for await (const rows of platform.store.pages(visits, user.id, { where, orderBy: 'arrivedAt' })) {
        records.push(...rows.map(({ value }) => value).filter(selection.isShown));
      }
      const { type, write } = FORMATS[query.format];
      reply.type(type).header('content-disposition', `attachment; filename="sojourn-visits.${query.format}"`);
      return reply.send(Buffer.from(await write(records)));
    },
  });
};
