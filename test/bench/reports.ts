import { createApiToken, createUser } from '@sojourn/accounts';
import { offsetPosition } from '@sojourn/core/geo';
import { DAY, END_OF_TIME, HOUR, localDate, MINUTE } from '@sojourn/core/time';
import { newVisitRecord, visits } from '@sojourn/journal';
import { places } from '@sojourn/places';
import { buildPlace } from '@sojourn/places/build-place';
import { newId } from '@sojourn/runtime/tokens';
import { sortableTime } from '@sojourn/store';
import { stays } from '@sojourn/tracking';
import { apiClient } from '../support/installation.ts';
import { quantile, seededRandom, whole, withInstallation } from './measure.ts';

const [DAYS, VISITS, PLACES] = [3650, 20_000, 5000];
const RUNS = 5;
const TARGET_MS = 200;

/** Each day ends with a night at home and has one unnamed stay. One place is private, and a fifth have a tag. */
function addHistory(store, userId, firstDay) {
  const random = seededRandom(1);
  const somewhere = () => offsetPosition({ lat: 47, lon: 8 }, random() * 600_000, random() * 400_000);
  const all = Array.from({ length: PLACES + 1 }, (_, n) => {
    const fields = { tags: n % 5 === 0 ? [`Client ${n % 100}`] : [], mode: n === PLACES ? 'private' : 'auto' };
    return buildPlace(newId(), { name: `Invented place ${n}`, ...somewhere(), ...fields });
  });
  return store.transaction(async (transaction) => {
    let [number, next] = [0, 0];
    function add(place, arrivedAt, hours) {
      const visit = { id: String(++number), arrivedAt, dwellEndedAt: arrivedAt, decidedAt: arrivedAt, device: null };
      const record = newVisitRecord(userId, { ...visit, weak: false, late: false }, place, arrivedAt);
      const silences = hours > 8 ? [{ from: arrivedAt + 4 * HOUR, to: arrivedAt + 10 * HOUR }] : undefined;
      const note = number % 10 === 0 ? `Invented note ${number}` : undefined;
      return transaction.put(visits, userId, record.id, {
        ...record,
        number,
        leftAt: arrivedAt + hours * HOUR,
        silences,
        silencesKnown: true,
        note,
      });
    }
    for (const place of all) await transaction.put(places, userId, place.id, place);
    for (let day = 0; day < DAYS; day++) {
      let from = firstDay + day * DAY + 7 * HOUR;
      for (; number + 1 < ((day + 1) * VISITS) / DAYS; from += 2 * HOUR)
        await add(all[1 + (next++ % (PLACES - 1))], from, 1.5);
      const stay = { ...somewhere(), from, to: from + 20 * MINUTE, keptFrom: from, expiresAt: END_OF_TIME };
      await transaction.put(stays, userId, sortableTime(from), stay);
      await add(all[0], firstDay + day * DAY + 18 * HOUR, 12);
    }
    return all[0];
  });
}

export async function addUserOfTenYears(platform) {
  const user = await createUser(platform, { email: 'user@example.org' });
  const { token } = await createApiToken(platform, user.id, 'Benchmark');
  const today = Math.floor(Date.now() / DAY) * DAY;
  return { token, today, home: await addHistory(platform.store, user.id, today - (DAYS + 1) * DAY) };
}

/** The requests of the page of statistics. */
export const statistics = (range) =>
  ['time?by=place&', 'time?by=tag&', 'days?', 'towns?', 'places?', 'distance?'].map(
    (path) => `reports/${path}${range}`,
  );

/** Times each page's requests, one by one and all at once. */
export function reports() {
  return withInstallation({}, async ({ platform, serve }) => {
    const { token, today, home } = await addUserOfTenYears(platform);
    const api = apiClient((await serve('api')).url, token);

    async function median(paths) {
      const samples = [];
      for (let run = 0; run < RUNS; run++) {
        const startedAt = performance.now();
        const replies = await Promise.all(paths.map((path) => api.get(path)));
        samples.push(performance.now() - startedAt);
        if (replies.some(({ items }) => items?.length === 0)) throw new Error(`One of ${paths} gave no items.`);
      }
      return quantile(samples, 0.5);
    }

    const last = (days) => `from=${localDate(today - days * DAY, 'UTC')}&to=${localDate(today, 'UTC')}`;
    const pages = {
      'The page of the most visited place': [`reports/places/${home.id}`, `visits?placeId=${home.id}`],
      'A timesheet of a month, by day, with notes': [`reports/time?per=day&round=15&notes=true&${last(31)}`, 'tags'],
      'A timesheet of a year, by day and tag': [`reports/time?per=day&by=tag&notes=true&${last(365)}`],
      'A search for a country, a name, a tag and a note, and for stays': [
        ...['germany', 'invented+place', 'client+35', 'note+20+invented'].map(
          (words) => `visits?limit=50&search=${words}`,
        ),
        'stays?limit=50&search=germany',
      ],
      'Statistics of a year': statistics(last(365)),
      'Statistics of all ten years': statistics(''),
    };
    const rows = [];
    for (const [page, paths] of Object.entries(pages)) {
      const times = [];
      for (const path of paths) times.push(await median([path]));
      const together = paths.length > 1 ? `; ${whole(await median(paths))} ms for all at once` : '';
      const figure = `${times.map(whole).join(', ')} ms${together}`;
      rows.push({ what: page, figure, target: `each ≤ ${TARGET_MS} ms`, met: Math.max(...times) <= TARGET_MS });
    }
    return rows;
  });
}
