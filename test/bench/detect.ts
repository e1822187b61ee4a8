import { spawn } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isoTime, MINUTE } from '@sojourn/core/time';
import { COMMAND } from '../support/command.ts';
import { Life } from './lives.ts';
import { usageOf, whole } from './measure.ts';

const ROWS_A_WRITE = 50_000;
const FIRST_FIX_AT = Date.parse('2018-01-01T00:00:00Z');

function writeInputs(folder, fixes) {
  const life = new Life(1, 10);
  const features = life.places.map(({ name, radius, lat, lon }) => {
    return { type: 'Feature', properties: { name, radius }, geometry: { type: 'Point', coordinates: [lon, lat] } };
  });
  const [places, trace] = [join(folder, 'places.geojson'), join(folder, 'trace.csv')];
  writeFileSync(places, JSON.stringify({ type: 'FeatureCollection', features }));
  writeFileSync(trace, 'time,lat,lon,accuracy,speed\n');
  const lineAt = (minute) => {
    const [time, { lat, lon, accuracy, speed }] = [FIRST_FIX_AT + minute * MINUTE, life.fixAt(minute)];
    return `${isoTime(time)},${lat},${lon},${accuracy},${speed}\n`;
  };
  for (let written = 0; written < fixes; written += ROWS_A_WRITE) {
    appendFileSync(trace, Array.from({ length: ROWS_A_WRITE }, (_, n) => lineAt(written + n)).join(''));
  }
  return ['--places', places, trace];
}

async function runDetect(fixes) {
  const folder = mkdtempSync(join(tmpdir(), 'sojourn-bench-'));
  try {
    const inputs = writeInputs(folder, fixes);
    const startedAt = performance.now();
    const child = spawn(process.execPath, [COMMAND, 'detect', ...inputs, '--json'], { stdio: 'ignore' });
    let megabytes = 0;
    for (; child.exitCode === null && child.signalCode === null; await sleep(20)) {
      megabytes = Math.max(megabytes, usageOf(child.pid).peakMegabytes);
    }
    if (child.exitCode !== 0) throw new Error('detect failed.');
    return { rate: (fixes * 1000) / (performance.now() - startedAt), megabytes };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function detect() {
  const [short, long] = [await runDetect(1_000_000), await runDetect(4_000_000)];
  return [
    {
      what: '`detect`, 4 million fixes of CSV',
      figure: `${whole(long.rate)} fixes/s in ${whole(long.megabytes)} MB`,
      baseline: `${whole(short.megabytes)} MB for 1 million`,
      target: '≥ 200,000, flat memory',
      met: long.rate >= 200_000 && long.megabytes <= 1.25 * short.megabytes,
    },
  ];
}
