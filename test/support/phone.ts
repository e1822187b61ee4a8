import { offsetPosition } from '@sojourn/core/geo';
import { until } from './wait.ts';

/** Invented: a field in northern France. */
export const ORIGIN = { lat: 49.1, lon: 2.9 };

/** Finds ORIGIN's latitude in text, but not the same digits in a time such as 21:28:49.164, or inside a random id. */
export const LATITUDE = /(?<!\d:|[\w.])49\.1/;

export const east = (metres, north = 0) => offsetPosition(ORIGIN, metres, north);

/** A new device of `user`, which posts OwnTracks messages until they are accepted, as a phone does. */
export async function pairPhone(user, collectorUrl) {
  const device = await user.post('devices', { name: 'Phone' });
  const authorization = `Basic ${Buffer.from(`${device.username}:${device.password}`).toString('base64')}`;

  async function report({ time = Date.now(), lat, lon, accuracy = 10, speed = 0, message = {} }) {
    const body = JSON.stringify({
      _type: 'location',
      tst: time / 1000,
      lat,
      lon,
      acc: accuracy,
      vel: speed * 3.6,
      ...message,
    });
    await until('a fix to be accepted', async () => {
      const request = { method: 'POST', headers: { authorization, 'content-type': 'application/json' }, body };
      const status = await fetch(`${collectorUrl}/ingest/owntracks`, request)
        .then((reply) => reply.text().then(() => reply.status))
        .catch(() => 503);
      if (status !== 200 && status !== 503) throw new Error(`A good fix got ${status}.`);
      return status === 200;
    });
  }

  async function reportAll(fixes) {
    for (const fix of fixes) await report(fix);
  }

  return { ...device, report, reportAll };
}

/** A fix a minute, ending at `endAt`, from legs of `[minutes, metres east, speed]`. A moving leg starts at its position. */
export function outing(legs, endAt = Date.now()) {
  const steps = legs.flatMap(([minutes, metres, speed = 0]) =>
    Array.from({ length: minutes }, (_, minute) => ({ ...east(metres + speed * 60 * minute, minute % 3), speed })),
  );
  const start = Math.floor(endAt / 1000) * 1000 - (steps.length - 1) * 60_000;
  return steps.map((step, minute) => ({ ...step, time: start + minute * 60_000 }));
}

/** What the processor has put in the user's history, over the last three days. */
export async function keptFixes(user) {
  const [from, to] = [Date.now() - 3 * 86_400_000, Date.now() + 60_000].map((time) => new Date(time).toISOString());
  return (await user.get(`history/fixes?from=${from}&to=${to}&limit=50000`)).items;
}
