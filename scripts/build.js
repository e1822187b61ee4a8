// Installs and builds whatever is not up to date. It needs only Node and npm, and keeps standard output clear.
// Given the names of tasks in turbo.json, it runs those, and shows their output.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

// During a global install from git, npm's own settings would send these calls to the global folder.
const env = { ...process.env, npm_config_global: 'false', TURBO_TELEMETRY_DISABLED: '1' };
const tasks = process.argv.slice(2);

function run(command, ...args) {
  const { status, error } = spawnSync(command, args, { env, stdio: ['ignore', tasks.length > 0 ? 1 : 2, 2] });
  if (error) console.error(`${command} cannot be run: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

function packagesIn(lockfile) {
  return existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, 'utf8')).packages : {};
}

function isInstalled() {
  const installed = packagesIn('node_modules/.package-lock.json');
  const wanted = Object.entries(packagesIn('package-lock.json')).filter(([path]) => path.includes('node_modules/'));
  return wanted.every(
    ([path, { version, optional }]) => optional || (installed[path] && installed[path].version === version),
  );
}

if (!isInstalled()) {
  console.error('Installing dependencies…');
  // No dependency needs its install script, and this script is the root's own.
  run('npm', 'ci', '--global=false', '--prefix', '.', '--include=dev', '--ignore-scripts', '--no-audit');
}
const request = tasks.length > 0 ? [...tasks, '--env-mode=loose', '--log-prefix=none'] : ['build'];
run(process.execPath, 'node_modules/turbo/bin/turbo', 'run', ...request);
