import { readdirSync, readFileSync } from 'node:fs';

/** The root is what is published, so it lists the dependencies of the workspaces that it bundles. */
const declaredByWorkspaces = ['packages', 'services']
  .flatMap((folder) => readdirSync(folder).map((name) => `${folder}/${name}/package.json`))
  .flatMap((path) => Object.keys(JSON.parse(readFileSync(path, 'utf8')).dependencies ?? {}));

export default {
  // So that a name in a package's public surface counts as unused where no other package takes it.
  includeEntryExports: true,
  ignoreExportsUsedInFile: { interface: true, type: true },
  workspaces: {
    '.': {
      ignoreBinaries: ['mount', 'openssl', 'umount', 'prlimit'],
      entry: [
        'scripts/typescript-hooks.js',
        'examples/*.mjs',
        'infra/compose/scaled/mongo-*.js',
        'infra/test-servers/main.ts',
        'test/support/client-types.mts',
        'test/data/format-1/make-fixtures.ts',
        'test/{faults,bench}/*.ts',
      ],
      includeEntryExports: false,
      // The build script runs turbo by path, and the published root cannot list the private workspaces that tests use.
      // An install ignores `overrides`, so light-my-request is listed to keep Fastify on a version that supports Node 20.
      ignoreDependencies: ['turbo', '@sojourn/.+', 'light-my-request', ...declaredByWorkspaces],
    },
    'packages/cli': {
      entry: ['src/main.ts', 'src/*-thread.ts', 'src/loading-process.ts', 'src/commands/*.ts'],
      includeEntryExports: false,
      // Listed so that turbo builds the dashboard with the command.
      ignoreDependencies: ['@sojourn/dashboard'],
    },
    // Its users are outside the project, and the build script runs the compiler by path.
    'packages/client': { entry: ['src/index.ts'], includeEntryExports: false, ignoreDependencies: ['typescript'] },
    'services/dashboard': { entry: ['service-worker/service-worker.ts'] },
    'packages/queue': { entry: ['test/claimer.ts'] },
  },
};
