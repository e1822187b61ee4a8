import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { expect, it } from 'vitest';

const SERVICES = readdirSync('services').map((name) => `services/${name}`);
const WORKSPACES = [...readdirSync('packages').map((name) => `packages/${name}`), ...SERVICES];
const IMPORT = /\b(?:from|import|require)\s*\(?\s*(['"`])([^'"`\s]+)\1/g;

const workspaceOf = (path) => path.split('/').slice(0, 2).join('/');

function brokenRule(file, specifier) {
  const own = workspaceOf(file);
  const isTest = /\.test\.tsx?$|^[^/]+\/[^/]+\/test\//.test(file);
  const isRelative = specifier.startsWith('.');
  const target = isRelative
    ? workspaceOf(posix.join(posix.dirname(file), specifier))
    : WORKSPACES.find((workspace) => workspaceOf(specifier) === `@sojourn/${posix.basename(workspace)}`);
  if (target === own) return undefined;
  if (SERVICES.includes(target) && own !== 'packages/cli') return 'only the command imports a service';
  if (target === 'packages/cli') return 'nothing imports the command';
  if (own === 'packages/core' && WORKSPACES.includes(target)) return 'core imports no other workspace';
  if (isTest) return undefined;
  if (own === 'packages/core' && isBuiltin(specifier)) return 'core imports no module of Node';
  return isRelative ? 'a relative import stays in its workspace' : undefined;
}

function violations(file, source) {
  return [...source.matchAll(IMPORT)].flatMap(([, , specifier]) => {
    const rule = brokenRule(file, specifier);
    return rule ? [`${file} imports ${specifier}, but ${rule}`] : [];
  });
}

it('finds no import that breaks a rule', () => {
  const files = WORKSPACES.flatMap((workspace) =>
    readdirSync(workspace)
      .filter((folder) => folder === 'src' || folder === 'test')
      .flatMap((folder) =>
        readdirSync(`${workspace}/${folder}`, { recursive: true }).map((path) => `${workspace}/${folder}/${path}`),
      ),
  ).filter((file) => /\.[jt]sx?$/.test(file));
  expect(files).toContain('packages/core/src/detection/decide.ts');
  expect(files.flatMap((file) => violations(file, readFileSync(file, 'utf8')))).toEqual([]);
});

it.each([
  ['services/api/src/a.ts', "import { start } from '@sojourn/injector/start';", 'only the command'],
  ['services/api/src/a.ts', "import type {\n  A,\n} from '../../injector/src/start.ts';", 'only the command'],
  ['services/api/src/a.test.ts', "await import('@sojourn/collector/start');", 'only the command'],
  ['packages/domain/src/a.ts', "export * from '@sojourn/api/app';", 'only the command'],
  ['services/api/src/a.ts', "import '@sojourn/cli/main';", 'nothing imports the command'],
  ['packages/core/src/a.ts', "import { InputError } from '@sojourn/runtime/errors';", 'no other workspace'],
  ['packages/core/src/a.ts', "import { Store } from '../../store/src/store.ts';", 'no other workspace'],
  ['packages/core/src/a.ts', "import { hash } from 'node:crypto';", 'no module of Node'],
  ['packages/core/src/a.ts', "import { readFile } from 'fs/promises';", 'no module of Node'],
  ['packages/store/src/a.ts', "import '../../runtime/src/log.ts';", 'stays in its workspace'],
])('refuses in %s: %j', (file, source, rule) => {
  expect(violations(file, source)).toEqual([expect.stringContaining(rule)]);
});
