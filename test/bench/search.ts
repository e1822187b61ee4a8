import { createApiToken, createUser } from '@sojourn/accounts';
import { HOUR, MINUTE } from '@sojourn/core/time';
import { newVisitRecord, visits } from '@sojourn/journal';
import { apiClient } from '../support/installation.ts';
import { Life } from './lives.ts';
import { quantile, whole, withInstallation } from './measure.ts';

const VISITS = 20_000;
const SEARCHES = 50;

function addVisits(store, userId) {
  const [{ places }, device] = [new Life(1, 100), 'phone'];
  const now = Date.now();
  return store.transaction(async (transaction) => {
    for (let n = 1; n <= VISITS; n++) {
      const arrivedAt = now - (VISITS + 1 - n) * 4 * HOUR;
      const decidedAt = arrivedAt + 5 * MINUTE;
      const visit = { id: String(n), arrivedAt, dwellEndedAt: decidedAt, decidedAt, device, weak: false, late: false };
      const record = newVisitRecord(userId, visit, places[n % places.length], decidedAt);
      await transaction.put(visits, userId, record.id, { ...record, number: n, leftAt: arrivedAt + HOUR });
    }
  });
}

/** A search that finds nothing must look at every visit. */
export function fruitlessSearch() {
  return withInstallation({}, async ({ platform, serve, metric }) => {
    const user = await createUser(platform, { email: 'user@example.org' });
    const { token } = await createApiToken(platform, user.id, 'Benchmark');
    await addVisits(platform.store, user.id);
    // No other service runs, so that the round trips are the request's own.
    const api = apiClient((await serve('api')).url, token);

    async function measure(path, expectedItems) {
      const samples = [];
      for (let n = 0; n < SEARCHES; n++) {
        const [tripsBefore, startedAt] = [await metric('store_round_trips_total'), performance.now()];
        const { items } = await api.get(path);
        const ms = performance.now() - startedAt;
        if (items.length !== expectedItems) throw new Error(`${path} gave ${items.length} items.`);
        samples.push({ ms, trips: (await metric('store_round_trips_total')) - tripsBefore });
      }
      const median = (field) =>
        quantile(
          samples.map((sample) => sample[field]),
          0.5,
        );
      return { ms: median('ms'), trips: median('trips') };
    }

    const [search, oneQuery] = [await measure('visits?search=nowhere', 0), await measure('places', 0)];
    return [
      {
        what: `A search of ${whole(VISITS)} visits that finds nothing`,
        figure: `${search.ms.toFixed(1)} ms, ${search.trips} round trips`,
        baseline: `an empty list of places: ${oneQuery.ms.toFixed(1)} ms, ${oneQuery.trips} round trips`,
        target: 'one query',
        met: search.trips <= oneQuery.trips,
      },
    ];
  });
}
