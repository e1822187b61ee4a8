import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { createApiToken } from '@sojourn/accounts';
import { DAY } from '@sojourn/core/time';
import { apiClient } from '../support/installation.ts';
import { iso } from '../support/person.ts';
import { east, outing, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { quantile, sizeOf, startCountingReceiver, whole, withInstallation } from './measure.ts';
import { addUser } from './phones.ts';
import { Probes } from './probes.ts';
import { addUserOfTenYears, statistics } from './reports.ts';

const TARGET_MS = 250;
/** The least for each row. */
const PROBES = sizeOf('PROBES', 500);
/** Both have as many corners as an account may. */
const ACCOUNTS = [
  { polygons: 50, corners: 5000 },
  { polygons: 1000, corners: 250 },
];
const COSTLY_TEMPLATE = `{%assign a=(1..2)%}${'{%assign a=a|push:a%}'.repeat(40)}{%if a==a%}y{%endif%}`;

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

function roundPlace(name, corners, metresEast) {
  const angles = times(corners, (i) => (2 * Math.PI * i) / corners);
  const ring = angles.map((angle) => east(metresEast + 500 * Math.cos(angle), 500 * Math.sin(angle)));
  return { name, polygon: [ring.map(({ lat, lon }) => [Number(lon.toFixed(7)), Number(lat.toFixed(7))])] };
}

/** Sends requests from a thread of its own, as making hundreds at once would hold up the probes' clock here. */
function startSender(url) {
  const code = `require('node:worker_threads').parentPort.on('message', async ({ url, request, port }) => {
    const reply = await fetch(url, request);
    port.postMessage(reply.ok ? await reply.body?.pipeTo(new WritableStream()) : reply.status + ' ' + await reply.text());
  });`;
  const worker = new Worker(code, { eval: true, execArgv: [] });

  /** Gives a function that sends the request, so that its body is made before any timing. */
  function prepare(path, authorization, json, { mayFail = false } = {}) {
    const headers = { authorization, 'content-type': 'application/json' };
    const request = { method: json ? 'POST' : 'GET', headers, body: JSON.stringify(json) };
    return async () => {
      const { port1, port2 } = new MessageChannel();
      worker.postMessage({ url: `${url}/${path}`, request, port: port2 }, [port2]);
      const [refusal] = await once(port1, 'message');
      port1.close();
      if (refusal && !mayFail) throw new Error(`${path} gave ${refusal}`);
    };
  }
  return { prepare, close: () => worker.terminate() };
}

const together = (works) => () => Promise.all(works.map((work) => work()));
const atOnce = (count, work) => together(Array(count).fill(work));

/** The loads of a user with the costliest places. The others need those of `setUp` to have run. */
async function costlyUser(platform, url, sender, { polygons, corners }) {
  const newToken = async () => (await createApiToken(platform, (await addUser(platform, [])).id, 'Benchmark')).token;
  const token = await newToken();
  const user = apiClient(url, token);
  const { username, password } = await pairPhone(user, url);
  const api = (path, ...rest) => sender.prepare(`api/v1/${path}`, `Bearer ${token}`, ...rest);
  const ingest = (...rest) => sender.prepare('ingest/fixes', `Basic ${btoa(`${username}:${password}`)}`, ...rest);
  const places = times(polygons, (i) => roundPlace(`Park ${i}`, corners, -400 * i));
  const day = [
    [600, 0],
    [240, 530],
    [600, 3000],
  ];
  const range = `from=${iso(Date.now() - 3 * DAY)}&to=${iso(Date.now())}`;
  const backlog = ingest({ fixes: outing([...day, ...day, ...day]) });
  const history = api(
    'imports/history',
    outing(times(100, () => day).flat(), Date.now() - 9 * DAY).map((fix) => ({ ...fix, time: iso(fix.time) })),
  );
  const features = places.map(({ name, polygon: [ring] }) => ({
    type: 'Feature',
    properties: { name },
    // A file's ring is closed, and its last point counts as a corner.
    geometry: { type: 'Polygon', coordinates: [ring.with(-1, ring[0])] },
  }));
  // A full account would refuse them.
  const importPlaces = sender.prepare('api/v1/imports/places', `Bearer ${await newToken()}`, {
    type: 'FeatureCollection',
    features,
  });
  const mayFail = true;

  async function threeDaysOfFixes() {
    await backlog();
    await until('the backlog', async () => (await user.get('checkins')).items.length >= 3);
  }

  async function listsAndExplanations() {
    const [{ place }] = (await user.get('checkins')).items;
    const lists = ['places', 'now', 'near-misses', 'suggestions', `history/fixes?${range}`];
    await atOnce(2, together([...lists, `places/${place.id}/why-not?${range}`].map((path) => api(path))))();
  }

  async function importAndUndo() {
    await history();
    const job = await until('the import', async () => {
      const [newest] = (await user.get('imports')).items;
      return newest.status !== 'running' && newest;
    });
    if (job.status !== 'done') throw new Error(`The import failed: ${job.problem?.message}`);
    await user.post(`imports/${job.id}/undo`);
  }

  return {
    setUp: [api('places/add-many', { items: places }), threeDaysOfFixes],
    imports: [importPlaces, importAndUndo],
    backTests: [atOnce(5, api('back-tests', { place: roundPlace('New', 5000, 100) }))],
    others: [
      listsAndExplanations,
      atOnce(300, api('message-preview', { template: COSTLY_TEMPLATE }, { mayFail })),
      atOnce(
        4,
        together([
          api('places/add-many', { items: [{ polygon: [Array(990_000).fill(0)] }] }, { mayFail }),
          ingest({ fixes: Array(240_000).fill([]) }, { mayFail }),
        ]),
      ),
    ],
  };
}

/** How long other users' check-ins take while one user does the costliest things that are allowed. */
export async function neighbours() {
  const receiver = await startCountingReceiver();
  return withInstallation({}, async ({ platform, serve }) => {
    const { token } = await addUserOfTenYears(platform);
    const { url } = await serve();
    const [sender, probes] = [startSender(url), new Probes(platform, url, receiver)];

    /** Runs the loads in turn, and again until there are enough delays. */
    async function delaysBeside(loads, least) {
      const delays = [];
      do for (const load of loads) delays.push(...(await probes.during(load)));
      while (delays.length < least);
      return delays;
    }

    try {
      const users = [];
      for (const account of ACCOUNTS) users.push(await costlyUser(platform, url, sender, account));
      const loadsOf = (kind) => users.flatMap((user) => user[kind]);
      const reports = together(statistics('').map((path) => sender.prepare(`api/v1/${path}`, `Bearer ${token}`)));
      await probes.during(() => sleep(500));
      const idle = await probes.during(() => sleep(2000));
      const setUp = await delaysBeside(loadsOf('setUp'), 0);
      const beside = {
        imports: await delaysBeside(loadsOf('imports'), PROBES),
        'back-tests': await delaysBeside(loadsOf('backTests'), PROBES),
        reports: await delaysBeside([reports], PROBES),
        'other costly requests': [...setUp, ...(await delaysBeside(loadsOf('others'), PROBES - setUp.length))],
      };
      return Object.entries(beside).map(([work, delays]) => ({
        what: `Check-ins beside one user’s ${work}`,
        figure: `p99 ${whole(quantile(delays, 0.99))} ms, at most ${whole(Math.max(...delays))} ms, of ${whole(delays.length)}`,
        baseline: `p50 ${whole(quantile(idle, 0.5))} ms idle`,
        target: `p99 < ${TARGET_MS} ms`,
        met: quantile(delays, 0.99) < TARGET_MS,
      }));
    } finally {
      await sender.close();
    }
  }).finally(receiver.close);
}
