import { afterAll, beforeAll } from 'vitest';
import { startInstallation } from './installation.ts';
import { east, pairPhone } from './phone.ts';
import { until } from './wait.ts';
import { startWebhookReceiver } from './webhook-receiver.ts';

export const iso = (time) => new Date(time).toISOString();

/** One embedded Sojourn for a test file. `person(...places)` makes a user with those places, a phone and a webhook. */
export function useSojourn(options) {
  const shared = { person };
  beforeAll(async () => {
    [shared.sojourn, shared.receiver] = await Promise.all([startInstallation(options), startWebhookReceiver()]);
  });
  afterAll(() => Promise.all([shared.sojourn?.dispose(), shared.receiver?.close()]));

  async function person(...drafts) {
    const user = await shared.sojourn.addUser();
    const places = [];
    for (const draft of drafts) places.push(await user.post('places', { name: 'Cafe', ...east(0), ...draft }));
    await user.post('destinations', { kind: 'webhook', url: shared.receiver.url });
    const phone = await pairPhone(user, shared.sojourn.url);
    const list = async (path) => (await user.get(path)).items;
    return {
      ...user,
      places,
      phone,
      list,
      delivered: (type) => shared.receiver.accepted(type).filter(({ userId }) => userId === user.id),
      /** Waits until the list has `count` items. */
      awaitList: (path, count) =>
        until(`${count} of ${path}`, () => list(path).then((all) => all.length === count && all)),
      /** Imports the fixes as a file, and gives the finished job. */
      async importFixes(fixes) {
        const rows = fixes.map(({ time, lat, lon }) => `${iso(time)},${lat},${lon},10`);
        const reply = await fetch(`${shared.sojourn.url}/api/v1/imports/history`, {
          method: 'POST',
          headers: { authorization: `Bearer ${user.token}` },
          body: ['time,lat,lon,accuracy', ...rows].join('\n'),
        });
        const { id } = await reply.json();
        return until('the import to end', () => user.get(`imports/${id}`).then((job) => job.status === 'done' && job));
      },
      /** Reports the fixes, and waits until the processor has seen the last. */
      async walk(fixes) {
        await phone.reportAll(fixes);
        const seen = ({ devices }) => devices.some(({ lastFixAt }) => lastFixAt === iso(fixes.at(-1).time));
        await until('the fixes to be processed', () => user.get('now').then(seen));
      },
    };
  }
  return shared;
}
