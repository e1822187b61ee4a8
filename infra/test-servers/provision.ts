// Installs what it can of the programs that the tests need. What stays missing is reported by the suites that need it.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { unpackFromDebian } from './debian.ts';
import {
  EMULATES_X64,
  findProgram,
  MAILPIT_PREFIX,
  MONGODB_PREFIX,
  NATS_PREFIX,
  onPath,
  type Program,
  x64Emulator,
} from './programs.ts';

const DEBIAN_PROGRAMS: Program[] = [
  'nats-server',
  'mosquitto',
  'chromium',
  'chromium-headless-shell',
  'promtool',
  'caddy',
  'radicale',
];
const DEBIAN_PACKAGES: Partial<Record<Program, string>> = { promtool: 'prometheus' };

function run(command: string, ...args: string[]): void {
  console.error(`Running ${command} ${args.join(' ')}`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  const { status } = spawnSync(command, args, { env, stdio: ['ignore', 'ignore', 'inherit'] });
  if (status !== 0) console.error(`${command} failed.`);
}

function installFromDebian(packages: string[]): void {
  if (packages.length === 0 || process.getuid?.() !== 0 || !onPath('apt-get')) return;
  run('apt-get', 'update');
  // One at a time, so that a package which this distribution lacks does not hold back the others.
  for (const name of packages) run('apt-get', 'install', '--yes', '--no-install-recommends', name);
}

function installFromCondaForge(prefix: string, ...spec: string[]): void {
  if (onPath('micromamba'))
    run('micromamba', 'create', '--yes', '--prefix', prefix, '--channel', 'conda-forge', ...spec);
}

function installX64(program: Program, prefix: string, spec: string): void {
  if (findProgram(program) || existsSync(join(prefix, 'bin', program))) return;
  if (!EMULATES_X64) installFromCondaForge(prefix, spec);
  else if (x64Emulator()) installFromCondaForge(prefix, '--platform', 'linux-64', spec);
}

const lacksX64Program = !findProgram('mongod') || !findProgram('mailpit');
const needsEmulator = EMULATES_X64 && lacksX64Program && !x64Emulator() && onPath('micromamba');
installFromDebian([
  ...DEBIAN_PROGRAMS.filter((program) => !findProgram(program)).map((program) => DEBIAN_PACKAGES[program] ?? program),
  ...(needsEmulator ? ['qemu-user', 'libc6-amd64-cross'] : []),
]);
if (!findProgram('nats-server')) installFromCondaForge(NATS_PREFIX, 'nats-server');
unpackFromDebian('nats-server', 'trixie');
unpackFromDebian('nats-server', 'forky');
unpackFromDebian('ntfy', 'forky');
installX64('mongod', MONGODB_PREFIX, 'mongodb=8.0');
installX64('mailpit', MAILPIT_PREFIX, 'mailpit');
