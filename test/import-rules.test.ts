import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { expect, it } from 'vitest';

const SERVICES = readdirSync('services').map((name) => `services/${name}`);
const WORKSPACES = [...readdirSync('packages').map((name) => `packages/${name}`), ...SERVICES];
/** A workspace imports only from earlier rows. */
const LAYERS = [
  ['core', 'runtime', 'client'],
  ['sqlite', 'sources', 'destinations'],
  ['store', 'queue'],
  ['platform'],
  ['accounts'],
  ['places', 'venues'],
  ['groups'],
  ['tracking'],
  ['journal'],
  ['delivery'],
  ['devices', 'checkins'],
  ['households'],
  ['privacy'],
  ['applications', 'migrations'],
  ['operations'],
  SERVICES.map((service) => posix.basename(service)),
  ['cli'],
];
const CORE_FOLDERS = ['geo', 'time', 'detection', 'analysis', 'ranking'];
const IMPORT = /(?:^(?:import|export) [^;'\n]*from |^\} from |^import |\bimport\()'([^'\s]+)'/gm;
const READS_CLOCK = /\bDate\.now\b|\bnew Date\(\)/;

const workspaceOf = (path) => path.split('/').slice(0, 2).join('/');
const layerOf = (name) => LAYERS.findIndex((layer) => layer.includes(posix.basename(name)));
const manifestOf = (workspace) => JSON.parse(readFileSync(`${workspace}/package.json`, 'utf8'));

function brokenRule(file, specifier) {
  const own = workspaceOf(file);
  if (specifier.startsWith('.')) {
    const target = posix.join(posix.dirname(file), specifier);
    if (workspaceOf(target) !== own) return 'a relative import stays in its workspace';
    const [from, to] = [file, target].map((path) => CORE_FOLDERS.indexOf(path.split('/')[3]));
    return own === 'packages/core' && to > from
      ? `core's folders depend one way: ${CORE_FOLDERS.join(' < ')}`
      : undefined;
  }
  if (isBuiltin(specifier)) return own === 'packages/core' ? 'core imports no module of Node' : undefined;
  const name = specifier.startsWith('@') ? workspaceOf(specifier) : specifier.split('/')[0];
  const isWorkspace = name.startsWith('@sojourn/');
  if (isWorkspace && layerOf(name) >= layerOf(own)) return 'a workspace imports only from lower layers';
  const { dependencies, devDependencies } = manifestOf(own);
  // The dashboard is bundled, so it installs nothing.
  const declared = own === 'services/dashboard' ? { ...dependencies, ...devDependencies } : (dependencies ?? {});
  return name in declared || `@types/${name}` in declared ? undefined : 'its package.json does not declare that';
}

function violations(file, source) {
  const broken = [...source.matchAll(IMPORT)].flatMap(([, specifier]) => {
    const rule = brokenRule(file, specifier);
    return rule ? [`${file} imports ${specifier}, but ${rule}`] : [];
  });
  const mayReadClock = file === 'packages/runtime/src/clock.ts' || workspaceOf(file) === 'services/dashboard';
  return !mayReadClock && READS_CLOCK.test(source)
    ? [...broken, `${file} reads the clock, which must be passed in`]
    : broken;
}

it('finds no source file that breaks a rule', () => {
  const files = WORKSPACES.flatMap((workspace) =>
    readdirSync(`${workspace}/src`, { recursive: true }).map((path) => `${workspace}/src/${path}`),
  ).filter((file) => /(?<!\.test)\.tsx?$/.test(file));
  expect(files).toContain('packages/core/src/detection/decide.ts');
  expect(files.flatMap((file) => violations(file, readFileSync(file, 'utf8')))).toEqual([]);
});

it('installs with the root package whatever a workspace depends on', () => {
  const declared = WORKSPACES.flatMap((workspace) => Object.keys(manifestOf(workspace).dependencies ?? {}));
  const { dependencies } = manifestOf('.');
  expect(declared.filter((name) => !name.startsWith('@sojourn/') && !(name in dependencies))).toEqual([]);
});

it.each(WORKSPACES)('%s has a layer, and lists what it exports', (workspace) => {
  expect(layerOf(workspace)).not.toBe(-1);
  expect(Object.keys(manifestOf(workspace).exports ?? {}).filter((path) => path.includes('*'))).toEqual([]);
});

it.each([
  ['services/api/src/a.ts', "import { start } from '@sojourn/injector/start';", 'lower layers'],
  ['services/api/src/a.ts', "import type {\n  A,\n} from '../../injector/src/start.ts';", 'stays in its workspace'],
  ['services/api/src/a.ts', "import '@sojourn/cli/main';", 'lower layers'],
  ['packages/accounts/src/a.ts', "export * from '@sojourn/delivery';", 'lower layers'],
  ['packages/devices/src/a.ts', "await import('@sojourn/checkins');", 'lower layers'],
  ['packages/core/src/geo/a.ts', "import { InputError } from '@sojourn/runtime/errors';", 'lower layers'],
  ['packages/core/src/geo/a.ts', "import { decide } from '../detection/decide.ts';", 'one way'],
  ['packages/core/src/geo/a.ts', "import { readFile } from 'fs/promises';", 'no module of Node'],
  ['packages/places/src/a.ts', "import { MongoClient } from 'mongodb';", 'does not declare'],
  ['packages/places/src/a.ts', 'const now = Date.now();', 'reads the clock'],
])('refuses in %s: %j', (file, source, rule) => {
  expect(violations(file, source)).toEqual([expect.stringContaining(rule)]);
});
