import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { freePorts } from '../infra/test-servers/ports.ts';

const SLOW = { timeout: 420_000 };

const scratch = mkdtempSync(join(tmpdir(), 'sojourn-package-'));
const source = join(scratch, 'source');
// What npm and vitest add for this checkout must not help an installation elsewhere.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(SOJOURN_|NODE_(ENV|PATH)$|npm_(?!config_registry))/.test(name)),
  ),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
};

async function run(cwd, command, args, more = {}) {
  return (await promisify(execFile)(command, args, { cwd, env: { ...env, ...more } })).stdout;
}

/** Serves until ready, shows the dashboard, and ends cleanly on a SIGTERM to the process that was started. */
async function expectServing(cwd, command, args, more = {}) {
  const [port] = await freePorts(1);
  const options = {
    cwd,
    env: { ...env, ...more, PORT: `${port}` },
    stdio: ['ignore', 'ignore', 'pipe'],
    detached: true,
  };
  const child = spawn(command, args, options);
  const closed = once(child, 'close');
  let output = '';
  child.stderr.on('data', (chunk) => {
    output += chunk;
  });
  onTestFinished(() => void (child.stderr.closed || process.kill(-child.pid, 'SIGKILL')));
  const get = (path) => fetch(`http://127.0.0.1:${port}${path}`, { headers: { accept: 'text/html' } }).catch(() => {});
  await vi.waitUntil(async () => child.exitCode !== null || (await get('/readyz'))?.ok, { ...SLOW, interval: 250 });
  expect(child.exitCode, output).toBeNull();
  const script = /<script[^>]* src="\.?(\/[^"]+)"/.exec(await (await get('/')).text())?.[1];
  expect((await get(script))?.headers.get('content-type')).toContain('javascript');
  child.kill('SIGTERM');
  expect(await closed, output).toEqual([0, null]);
  expect(await get('/readyz')).toBeUndefined();
  return output;
}

async function expectInstalls(name, spec) {
  const prefix = join(scratch, name);
  mkdirSync(prefix);
  await run(prefix, 'npm', ['install', '--global', '--install-links', '--prefix', prefix, spec]);
  const sojourn = join(prefix, 'bin/sojourn');
  const data = { SOJOURN_DATA_DIR: join(prefix, 'data') };
  const user = JSON.parse(await run(prefix, sojourn, ['user', 'add', 'user@example.org', '--json'], data));
  expect(user).toMatchObject({ email: 'user@example.org', token: expect.any(String) });
  await expectServing(prefix, sojourn, ['serve'], data);

  const cafe = {
    type: 'Feature',
    geometry: { type: 'Point', coordinates: [2, 48] },
    properties: { name: 'Café', radius: 80 },
  };
  const fixes = Array.from({ length: 10 }, (_, minute) => `2024-05-01T10:0${minute}:00Z,48,2,10`);
  writeFileSync(join(prefix, 'places.geojson'), JSON.stringify({ type: 'FeatureCollection', features: [cafe] }));
  writeFileSync(join(prefix, 'trace.csv'), ['time,lat,lon,accuracy', ...fixes].join('\n'));
  const found = await run(prefix, sojourn, ['detect', '--places', 'places.geojson', 'trace.csv', '--json']);
  expect(JSON.parse(found)).toMatchObject({ place: 'Café' });
}

/** The guide's commands lead from an empty folder to a verified webhook, and the client's types work there. */
async function expectGuideWorks(file) {
  const [, commands] = /```sh\n([^`]+)```/.exec(readFileSync('docs/using/applications.md', 'utf8'));
  expect(commands.trim().split('\n').length).toBeLessThanOrEqual(10);
  const [port, receiverPort] = await freePorts(2);
  const ports = { 3000: port, 4000: receiverPort };
  const script = commands.replace(/\b[34]000\b/g, (usual) => ports[usual]).replace(/\S+\.tgz/, file);
  const cwd = mkdtempSync(join(scratch, 'application-'));
  // The server stays in the background, so the shell gets a process group to end and a file to write to.
  const log = openSync(join(scratch, 'guide.log'), 'w');
  const options = { cwd, env: { ...env, PORT: `${port}` }, stdio: ['ignore', log, log], detached: true };
  const shell = spawn('bash', ['-ec', script], options);
  onTestFinished(() => void process.kill(-shell.pid, 'SIGKILL'));
  const [code] = await once(shell, 'exit');
  expect(readFileSync(join(scratch, 'guide.log'), 'utf8')).toContain('Verified checkin.created: customer-1');
  expect(code).toBe(0);

  cpSync('test/support/client-types.mts', join(cwd, 'types.mts'));
  const types = ['--types', 'node', '--typeRoots', resolve('node_modules/@types')];
  const checks = ['--noEmit', '--strict', '--allowJs', '--checkJs', '--module', 'nodenext', ...types];
  await run(cwd, resolve('node_modules/.bin/tsc'), [...checks, 'types.mts', 'first-webhook.mjs']);
  // The export of the client closes no other path.
  await run(cwd, 'node', [
    '-e',
    "require.resolve('sojourn/packages/cli/bin/sojourn.js'); require('sojourn/package.json')",
  ]);
}

// A repository of the files as they are now, committed or not, with nothing installed or built.
beforeAll(async () => {
  const listed = await run('.', 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of listed.split('\0').filter(existsSync)) cpSync(file, join(source, file));
  await run(source, 'git', ['init']);
  await run(source, 'git', ['add', '.']);
  await run(source, 'git', ['-c', 'user.name=Test', '-c', 'user.email=user@example.org', 'commit', '-m', 'Snapshot']);
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

it('installs, builds and serves with npm start, and rebuilds after a change in any workspace', SLOW, async () => {
  expect(await expectServing(source, 'npm', ['start'])).toContain('Installing');
  const again = await expectServing(source, 'npm', ['start']);
  expect(again).not.toContain('Installing');
  expect(again).toContain('FULL TURBO');

  // The command reaches this workspace only through others.
  const file = join(source, 'packages/sqlite/src/database.ts');
  writeFileSync(file, `${readFileSync(file, 'utf8')}\nglobalThis.changedForTest = true;\n`);
  await run(source, 'npm', ['run', 'build']);
  const dist = join(source, 'packages/cli/dist');
  const built = readdirSync(dist, { recursive: true }).filter((path) => path.endsWith('.js'));
  expect(built.some((path) => readFileSync(join(dist, path), 'utf8').includes('changedForTest'))).toBe(true);
});

it('installs from npm pack, runs, and follows the guide for applications', SLOW, async () => {
  const [{ filename }] = JSON.parse(await run(source, 'npm', ['pack', '--json', '--pack-destination', scratch]));
  const file = join(scratch, filename);
  // Installing mostly waits on the registry.
  await Promise.all([expectInstalls('packed', file), expectGuideWorks(file)]);
});

it('installs from a git URL, and runs', SLOW, () => expectInstalls('cloned', `git+${pathToFileURL(source)}`));
