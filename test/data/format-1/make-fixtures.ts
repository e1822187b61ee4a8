// Makes the files in `fixtures` with a built checkout of 0.1.0, which is used and then killed with work in flight:
//   cd CHECKOUT && node --import PROJECT/scripts/typescript.js PROJECT/test/data/format-1/make-fixtures.ts
// Triggers in its database refuse some writes, which leaves work half done, as a crash at that moment would.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { DatabaseSync } from '@photostructure/sqlite';
import { codeFor, PASSWORD, signedUp } from '../../accounts/support/visitor.ts';
import { Server } from '../../support/command.ts';
import { startInstallation } from '../../support/installation.ts';
import { east, outing, pairPhone } from '../../support/phone.ts';
import { until } from '../../support/wait.ts';
import { startWebhookReceiver } from '../../support/webhook-receiver.ts';

const [MINUTE, HOUR] = [60_000, 3_600_000];
const secret = 'the secret of the format 1 fixtures, and of nothing else';
const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
const iso = (time) => new Date(time).toISOString();

const receiver = await startWebhookReceiver();
const sojourn = await startInstallation({ env: { SOJOURN_SECRET: secret, SOJOURN_TURNS_A_SECOND: '1' } });
const pathOf = (name) => join(sojourn.env.SOJOURN_DATA_DIR, name);
const db = new DatabaseSync(pathOf('store.db'), { timeout: 10_000 });
const count = (table, where = 'true') => db.prepare(`SELECT count(*) AS n FROM ${table} WHERE ${where}`).get().n;
const trackHas = ({ id }, text) => count('tracks', `owner = '${id}' AND instr(body, '${text}')`) > 0;
const ids = {};
let triggers = 0;

function refuse(action, table, { id }) {
  const row = action === 'DELETE' ? 'old' : 'new';
  db.exec(`CREATE TRIGGER refuse_${triggers++} BEFORE ${action} ON ${table} WHEN ${row}.owner = '${id}'
    BEGIN SELECT RAISE(ABORT, 'refused'); END`);
}

async function person(name, ...options) {
  const user = await sojourn.addUser(...options);
  ids[name] = user.id;
  const place = (title, metres, rules) => user.post('places', { name: title, ...east(metres), cooldown: 0, ...rules });
  await place('Café Ünter', 0);
  await place('Bar', 3000, { mode: 'ask' });
  await place('Home', 6000, { mode: 'private' });
  await user.post('destinations', { kind: 'webhook', url: receiver.url });
  const phone = await pairPhone(user, sojourn.url);
  async function walk(legs, endAt) {
    // One at a time and slowly at the end, so that the last is not held.
    const fixes = outing(legs, endAt);
    await phone.reportAll(fixes.slice(0, -1));
    await sleep(2500);
    await phone.report(fixes.at(-1));
    await until('the fixes to be processed', () => trackHas(user, `"time":${fixes.at(-1).time}`));
  }
  return { ...user, place, phone, walk };
}

const stayAt = (metres, minutes = 12) => [
  [3, metres - 1500, 8],
  [minutes, metres],
  [3, metres + 600, 8],
];

try {
  const settled = await person('settled', '--admin');
  const ring = [east(8900, -100), east(9100, -100), east(9100, 100), east(8900, 100), east(8900, -100)];
  await settled.post('places', { name: 'Park', polygon: [ring.map(({ lon, lat }) => [lon, lat])], message: 'Out' });
  await settled.post('destinations', { kind: 'icalendar' });
  await settled.post('admin/invitations', {});
  await settled.walk(
    [0, 3000, 6000, 9000].flatMap((at) => stayAt(at)).concat(stayAt(12_000, 25)),
    Date.now() - 3 * HOUR,
  );
  await settled.walk(stayAt(0, 3), Date.now() - 2 * HOUR);
  const [{ id: placeId }] = (await settled.get('places')).items.filter(({ name }) => name === 'Park');
  const byHand = await settled.post('checkins', { placeId, arrivedAt: iso(Date.now() - 72 * HOUR) });
  await settled.delete(`checkins/${byHand.id}`);
  ids.deletedVisit = byHand.id;

  const guarded = await signedUp(sojourn, settled, 'guarded@example.org');
  const { uri } = (await guarded.post('me/two-factor', { password: PASSWORD })).body;
  const totpSecret = new URL(uri).searchParams.get('secret');
  await guarded.post('me/two-factor/confirm', { code: codeFor(totpSecret) });

  const erased = await person('erased');
  const erasedUntil = Date.now() - 2 * HOUR;
  await erased.walk([...stayAt(20_000, 40), [40, 30_000]], erasedUntil + 30 * MINUTE);
  const erasedRange = { from: erasedUntil - 2 * HOUR, to: erasedUntil };
  refuse('DELETE', 'fix_chunks', erased);
  await erased.request('POST', 'history/erase', { from: iso(erasedRange.from), to: iso(erasedRange.to) });

  const leaving = await person('leaving');
  await leaving.walk(stayAt(0, 30), Date.now() - HOUR);
  for (const table of ['places', 'fix_chunks']) refuse('DELETE', table, leaving);
  await settled.request('DELETE', `admin/users/${leaving.id}`);

  receiver.statusFor = () => 503;
  const dwelling = await person('dwelling');
  await dwelling.walk(stayAt(0), Date.now() - HOUR);
  await dwelling.walk([
    [3, -1500, 8],
    [2, 0],
  ]);

  const confirmed = await person('confirmed');
  await confirmed.walk(stayAt(3000), Date.now() - 10 * MINUTE);
  const [question] = (await confirmed.get('questions')).items;
  const [unplanned, unwritten, held] = [await person('unplanned'), await person('unwritten'), await person('held')];
  const heldFixes = outing([[30, -3000], ...stayAt(0)], Date.now() - 5 * MINUTE);
  await held.phone.reportAll(heldFixes.slice(0, 10));
  refuse('INSERT', 'deliveries', unplanned);
  await unplanned.walk(stayAt(0).slice(0, 2));
  refuse('INSERT', 'visits', unwritten);
  await unwritten.walk(stayAt(0));
  refuse('UPDATE', 'visits', confirmed);
  await confirmed.request('POST', `questions/${question.id}/answer`, { yes: true });

  // A coarse fix is never held, so it takes the first of the held fixes into the track.
  heldFixes[19].accuracy = 200;
  for (const fix of heldFixes.slice(10, 30)) await held.phone.report(fix).then(() => sleep(20));
  await until('the last fix to be held', () => count('held_fixes', `instr(body, '${heldFixes[29].time}')`));
  await sojourn.servers[0].stop('SIGKILL');

  const collector = new Server(['serve', 'collector'], sojourn.env);
  collector.port = sojourn.servers[0].port;
  await collector.start();
  await held.phone.reportAll(heldFixes.slice(30)).finally(() => collector.stop('SIGKILL'));
  while (triggers > 0) db.exec(`DROP TRIGGER refuse_${--triggers}`);
  db.exec(`UPDATE presences SET body = json_set(body, '$.host', 'server')`);
  db.close();
  const backup = await sojourn.run('backup', '--force', fixture('backup.gz'));
  if (backup.code !== 0) throw new Error(backup.stderr);

  for (const name of ['store.db', 'queue.db']) {
    const file = new DatabaseSync(pathOf(name));
    file.exec('VACUUM');
    file.close();
    writeFileSync(fixture(`${name}.gz`), gzipSync(readFileSync(pathOf(name)), { level: 9 }));
  }
  const heldTimes = heldFixes.map(({ time }) => time);
  const facts = { secret, madeAt: Date.now(), ids, token: settled.token, totpSecret, erasedRange, heldTimes };
  writeFileSync(fixture('facts.json'), `${JSON.stringify({ ...facts, cookies: [...guarded.cookies] })}\n`);
} finally {
  await Promise.all([sojourn.dispose(), receiver.close()]);
}
