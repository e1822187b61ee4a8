import { accessSync, constants, existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

/** The machine's own NATS, 2.10, and the newest that Debian has. They differ in what a crash does. */
export const NATS_PROGRAMS = ['nats-server', 'nats-server-2.10', 'nats-server-newest'] as const;
export type NatsProgram = (typeof NATS_PROGRAMS)[number];
export type Program =
  | NatsProgram
  | 'mongod'
  | 'mosquitto'
  | 'chromium'
  | 'chromium-headless-shell'
  | 'promtool'
  | 'caddy'
  | 'ntfy'
  | 'radicale'
  | 'mailpit';
export type DebianSuite = 'trixie' | 'forky';

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'sojourn');
export const MONGODB_PREFIX = join(CACHE, 'mongodb');
export const MAILPIT_PREFIX = join(CACHE, 'mailpit');
export const NATS_PREFIX = join(CACHE, 'nats-server');
/** conda-forge builds MongoDB and Mailpit for Linux on x64 only. */
export const EMULATES_X64 = process.platform === 'linux' && process.arch === 'arm64';
const X64_LIBRARIES = '/usr/x86_64-linux-gnu';

const OR_CONDA_FORGE = `or micromamba${EMULATES_X64 ? ', qemu-user and libc6-amd64-cross' : ''} so that npm test can fetch it`;

export const INSTALL_HINTS: Record<Program, string> = {
  'nats-server': 'install nats-server 2.9.10 or later (apt-get install nats-server)',
  'nats-server-2.10': 'run npm test on Debian, which fetches NATS 2.10 from trixie',
  'nats-server-newest': 'run npm test on Debian, which fetches NATS from forky',
  mongod: `install MongoDB 8.0 or later, ${OR_CONDA_FORGE}`,
  mailpit: `install Mailpit, ${OR_CONDA_FORGE}`,
  ntfy: 'run npm test on Debian, which fetches ntfy from forky',
  radicale: 'install Radicale 3 (apt-get install radicale)',
  mosquitto: 'install Mosquitto (apt-get install mosquitto)',
  promtool: 'install Prometheus (apt-get install prometheus)',
  caddy: 'install Caddy (apt-get install caddy)',
  chromium: 'install Chromium (apt-get install chromium), or set CHROMIUM to its path',
  'chromium-headless-shell': "install Chromium's headless shell (apt-get install chromium-headless-shell)",
};

/** Where `unpackFromDebian` puts a package's files. */
export function unpackedFolder(name: string, suite: DebianSuite): string {
  return join(CACHE, `${name}-${suite}`);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function onPath(name: string): string | undefined {
  // Debian puts servers in /usr/sbin, which only root has on its PATH.
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

export function x64Emulator(): string[] | undefined {
  const qemu = onPath('qemu-x86_64');
  return qemu && existsSync(join(X64_LIBRARIES, 'lib64')) ? [qemu, '-cpu', 'max', '-L', X64_LIBRARIES] : undefined;
}

function firstOf(...paths: (string | undefined)[]): string[] | undefined {
  const path = paths.find((candidate) => candidate && isExecutable(candidate));
  return path ? [path] : undefined;
}

function cachedX64(prefix: string, name: string): string[] | undefined {
  const [program, emulator] = [firstOf(join(prefix, 'bin', name)), EMULATES_X64 ? x64Emulator() : []];
  return program && emulator && [...emulator, ...program];
}

/** The words that start `program`. Only an emulated one has more than its path. */
export function findProgram(program: Program): string[] | undefined {
  switch (program) {
    case 'nats-server':
      return firstOf(onPath(program), join(NATS_PREFIX, 'bin', program));
    case 'nats-server-2.10':
      return firstOf(join(unpackedFolder('nats-server', 'trixie'), 'usr/sbin/nats-server'));
    case 'nats-server-newest':
      return firstOf(join(unpackedFolder('nats-server', 'forky'), 'usr/sbin/nats-server'));
    case 'mongod':
      return firstOf(onPath(program)) ?? cachedX64(MONGODB_PREFIX, program);
    case 'mailpit':
      return firstOf(onPath(program)) ?? cachedX64(MAILPIT_PREFIX, program);
    // An ntfy on the PATH may be a client alone, or another program of that name.
    case 'ntfy':
      return firstOf(join(unpackedFolder('ntfy', 'forky'), 'usr/bin/ntfy'));
    case 'radicale':
    case 'mosquitto':
    case 'promtool':
    case 'caddy':
    case 'chromium-headless-shell':
      return firstOf(onPath(program));
    case 'chromium':
      return firstOf(
        process.env.CHROMIUM,
        ...['chromium', 'chromium-browser', 'google-chrome'].map(onPath),
        '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      );
  }
}

export function requireProgram(program: Program): string[] {
  const words = findProgram(program);
  if (!words) throw new Error(`${program} is missing: ${INSTALL_HINTS[program]}.`);
  return words;
}
