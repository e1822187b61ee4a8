import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { between, offsetPosition } from '@sojourn/core/geo';
import { FOR_GOOD_DAYS } from '@sojourn/core/time';
import { startInstallation } from '../support/installation.ts';
import { east, ORIGIN, pairPhone } from '../support/phone.ts';
import { quantile, seededRandom, startCountingReceiver, usageOf, whole } from './measure.ts';

const STAYS_A_YEAR = 2000;
const FIXES_A_STAY = 150;
const FIXES_A_JOURNEY = 15;
const STEP_MS = (365 * 86_400_000) / STAYS_A_YEAR / FIXES_A_STAY;
const SPOTS = 400;
const BYSTANDERS = 200;
const TARGETS = { secondsAYear: 18, megabytes: 400, addedMs: 250 };

/** Google's Records.json, of someone who goes from spot to spot in one city. */
function* records(stayCount) {
  const random = seededRandom(1);
  const spots = Array.from({ length: SPOTS }, (_, n) =>
    offsetPosition(ORIGIN, (n % 20) * 1000, Math.floor(n / 20) * 1000),
  );
  let [time, spot] = [Date.now() - (stayCount * FIXES_A_STAY + 1000) * STEP_MS, 0];
  yield '{"locations":[';
  for (let stay = 0; stay < stayCount; stay++) {
    const next = (spot + 3 + Math.floor(random() * 14) + 20 * (3 + Math.floor(random() * 14))) % SPOTS;
    const rows = Array.from({ length: FIXES_A_STAY }, (_, step) => {
      const onTheWay = between(spots[spot], spots[next], Math.min(1, step / FIXES_A_JOURNEY));
      const { lat, lon } = offsetPosition(onTheWay, random() * 12, random() * 12);
      time += STEP_MS;
      const [latitudeE7, longitudeE7] = [lat, lon].map((degrees) => Math.round(degrees * 1e7));
      return JSON.stringify({ latitudeE7, longitudeE7, accuracy: 12, timestamp: new Date(time).toISOString() });
    });
    yield `${stay === 0 ? '' : ','}${rows.join(',')}`;
    spot = next;
  }
  yield ']}';
}

async function checkinDelay(phone, receiver) {
  const startedAt = performance.now();
  const delivered = new Promise((done) => Object.assign(receiver, { onCheckin: done }));
  await Promise.all([phone.report(east(0)), delivered]);
  return performance.now() - startedAt;
}

/** One upload of ten years of history (or BENCH_YEARS), kept for good, while other users check in. */
export async function longImport() {
  const years = Number(process.env.BENCH_YEARS ?? 10);
  const [sojourn, receiver] = await Promise.all([startInstallation(), startCountingReceiver()]);
  const folder = await mkdtemp(join(tmpdir(), 'sojourn-bench-'));
  try {
    const [path, stayCount] = [join(folder, 'Records.json'), Math.round(years * STAYS_A_YEAR)];
    await pipeline(records(stayCount), createWriteStream(path));
    const phones = [];
    for (const user of await sojourn.addUsers(Math.ceil(BYSTANDERS * Math.min(1, years / 4)) + 20)) {
      await user.post('places', { name: 'Cafe', ...east(0), dwell: 0 });
      await user.post('destinations', { kind: 'webhook', url: receiver.url });
      phones.push(await pairPhone(user, sojourn.url));
    }
    const idle = [];
    for (const phone of phones.splice(0, 20)) idle.push(await checkinDelay(phone, receiver));
    const user = await sojourn.addUser();
    await user.put('history/settings', { days: FOR_GOOD_DAYS });

    const startedAt = performance.now();
    const headers = { authorization: `Bearer ${user.token}` };
    const upload = { method: 'POST', headers, body: createReadStream(path), duplex: 'half' };
    let job = await (await fetch(`${sojourn.url}/api/v1/imports/history`, upload)).json();
    const delays = [];
    // The bystanders last for as long as the target allows.
    const pauseMs = (years * TARGETS.secondsAYear * 1000) / phones.length;
    for (; job.status === 'running'; job = await user.get(`imports/${job.id}`)) {
      if (phones.length > 0) delays.push(await checkinDelay(phones.pop(), receiver));
      await sleep(pauseMs);
    }
    const seconds = (performance.now() - startedAt) / 1000;
    if (job.status !== 'done') throw new Error(`The import failed: ${job.problem?.message}`);
    const { peakMegabytes, cpuMicroseconds } = usageOf(sojourn.servers[0].child.pid);
    const addedMs = Math.max(...delays) - quantile(idle, 0.5);
    const undoStartedAt = performance.now();
    await user.post(`imports/${job.id}/undo`);
    const isWhole = job.fixesKept === stayCount * FIXES_A_STAY && job.stays === stayCount;
    return [
      {
        what: `Importing ${whole(stayCount * FIXES_A_STAY)} fixes with ${whole(stayCount)} stays`,
        figure: `${whole(seconds)} s; ${whole(job.fixesKept)} fixes and ${whole(job.stays)} stays kept`,
        baseline: `${whole(cpuMicroseconds / 1e6)} s of the server’s CPU`,
        target: `< ${whole(years * TARGETS.secondsAYear)} s`,
        met: isWhole && seconds < years * TARGETS.secondsAYear,
      },
      {
        what: 'The server’s peak memory',
        figure: `${whole(peakMegabytes)} MB`,
        target: `< ${TARGETS.megabytes} MB`,
        met: peakMegabytes < TARGETS.megabytes,
      },
      {
        what: 'Check-in beside the import',
        figure: `at most ${whole(addedMs)} ms later, in ${delays.length}`,
        baseline: `${whole(quantile(idle, 0.5))} ms idle`,
        target: `≤ ${TARGETS.addedMs} ms`,
        met: addedMs <= TARGETS.addedMs,
      },
      { what: 'Undoing it', figure: `${((performance.now() - undoStartedAt) / 1000).toFixed(1)} s`, target: '' },
    ];
  } finally {
    receiver.close();
    await Promise.all([sojourn.dispose(), rm(folder, { recursive: true })]);
  }
}
