import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { startInstallation } from '../support/installation.ts';
import { iso } from '../support/person.ts';
import { east, outing, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { quantile, startCountingReceiver, whole } from './measure.ts';

const TARGET_MS = 250;
const BYSTANDERS = 800;
const DAY = 86_400_000;
const COSTLY_TEMPLATE = `{%assign a=(1..2)%}${'{%assign a=a|push:a%}'.repeat(40)}{%if a==a%}y{%endif%}`;

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

function roundPlace(name, corners, metresEast) {
  const angles = times(corners, (i) => (2 * Math.PI * i) / corners);
  const ring = angles.map((angle) => east(metresEast + 500 * Math.cos(angle), 500 * Math.sin(angle)));
  return { name, polygon: [ring.map(({ lat, lon }) => [Number(lon.toFixed(7)), Number(lat.toFixed(7))])] };
}

/** Sends requests from a thread of its own, as making hundreds at once would hold up the bystanders' clock here. */
function startSender() {
  const code = `require('node:worker_threads').parentPort.on('message', async ({ url, request, port }) => {
    await (await fetch(url, request)).body.pipeTo(new WritableStream());
    port.close();
  });`;
  const worker = new Worker(code, { eval: true, execArgv: [] });
  function send(url, request) {
    const { port1, port2 } = new MessageChannel();
    worker.postMessage({ url, request, port: port2 }, [port2]);
    port1.on('message', () => {});
    return once(port1, 'close');
  }
  return { send, close: () => worker.terminate() };
}

/** Each load is made ready beforehand, so that this process is free to time the bystanders. */
function loadsOf(sender, url, user, phone, places) {
  const send = (path, authorization, body) => () =>
    sender.send(`${url}/${path}`, {
      method: 'POST',
      headers: { authorization, 'content-type': 'application/json' },
      body,
    });
  const post = (path, body) => send(`api/v1/${path}`, `Bearer ${user.token}`, JSON.stringify(body));
  const ingest = (body) =>
    send('ingest/fixes', `Basic ${btoa(`${phone.username}:${phone.password}`)}`, JSON.stringify(body));
  const atOnce = (count, work) => () => Promise.all(times(count, work));
  const day = [
    [600, 0],
    [240, 530],
    [600, 3000],
  ];
  const fixes = outing([...day, ...day, ...day]);
  const range = `from=${iso(Date.now() - 3 * DAY)}&to=${iso(Date.now())}`;
  const backlog = ingest({ fixes });
  const history = post(
    'imports/history',
    outing(times(100, () => day).flat(), Date.now() - 9 * DAY).map((fix) => ({ ...fix, time: iso(fix.time) })),
  );
  const features = places.map(({ name, polygon }) => ({
    type: 'Feature',
    properties: { name },
    geometry: { type: 'Polygon', coordinates: polygon },
  }));
  const get = (path) => sender.send(`${url}/api/v1/${path}`, { headers: { authorization: `Bearer ${user.token}` } });
  return {
    'adding them': post('places/add-many', { items: places }),
    'three days of fixes': async () => {
      await backlog();
      await until('the backlog', async () => (await user.get('checkins')).items.length >= 3);
    },
    '5 back-tests': atOnce(5, post('back-tests', { place: roundPlace('New', 5000, 100) })),
    'lists, why-not and suggestions': async () => {
      const [{ place }] = (await user.get('checkins')).items;
      const paths = [
        'places',
        'now',
        'near-misses',
        'suggestions',
        `history/fixes?${range}`,
        `places/${place.id}/why-not?${range}`,
      ];
      await Promise.all([...paths, ...paths].map(get));
    },
    'importing them': post('imports/places', { type: 'FeatureCollection', features }),
    'importing 144,000 fixes': async () => {
      await history();
      await until('the import', async () => (await user.get('imports')).items[0].status !== 'running');
    },
    '300 costly previews': atOnce(300, post('message-preview', { template: COSTLY_TEMPLATE })),
    'huge wrong bodies': () =>
      Promise.all(
        [
          post('places/add-many', { items: [{ polygon: [Array(990_000).fill(0)] }] }),
          ingest({ fixes: Array(240_000).fill([]) }),
        ].flatMap((work) => times(4, work)),
      ),
  };
}

/** Times one bystander's check-in after another, from fix to webhook, for as long as the load lasts. */
export async function delaysDuring(load, nextPhone, receiver, pauseMs = 50) {
  const delays = [];
  let isOver = false;
  const loading = load().finally(() => {
    isOver = true;
  });
  while (!isOver) {
    const phone = nextPhone();
    const startedAt = performance.now();
    const delivered = new Promise((done) => Object.assign(receiver, { onCheckin: done }));
    await Promise.all([phone.report(east(0)), delivered]);
    delays.push(performance.now() - startedAt);
    await sleep(pauseMs);
  }
  await loading;
  return delays;
}

/** How long other users' check-ins take while one user does the costliest things that are allowed. */
export async function neighbours() {
  const [sojourn, receiver] = await Promise.all([startInstallation(), startCountingReceiver()]);
  const sender = startSender();
  try {
    const phones = [];
    for (const user of await sojourn.addUsers(BYSTANDERS)) {
      await user.post('places', { name: 'Cafe', ...east(0), dwell: 0 });
      await user.post('destinations', { kind: 'webhook', url: receiver.url });
      phones.push(await pairPhone(user, sojourn.url));
    }
    const rows = [];
    const idle = await delaysDuring(
      () => sleep(2000),
      () => phones.pop(),
      receiver,
    );
    for (const [count, corners] of [
      [50, 5000],
      [1000, 250],
    ]) {
      const user = await sojourn.addUser();
      const places = times(count, (i) => roundPlace(`Park ${i}`, corners, -400 * i));
      const loads = loadsOf(sender, sojourn.url, user, await pairPhone(user, sojourn.url), places);
      for (const [name, load] of Object.entries(loads)) {
        const delays = await delaysDuring(load, () => phones.pop(), receiver);
        const addedMs = Math.max(...delays) - quantile(idle, 0.5);
        rows.push({
          what: `Check-in beside ${whole(count)} polygons of ${whole(corners)} corners: ${name}`,
          figure: `at most ${whole(addedMs)} ms later, in ${delays.length}`,
          baseline: `${whole(quantile(idle, 0.5))} ms idle`,
          target: `≤ ${TARGET_MS} ms`,
          met: addedMs <= TARGET_MS,
        });
      }
    }
    return rows;
  } finally {
    receiver.close();
    await Promise.all([sender.close(), sojourn.dispose()]);
  }
}
