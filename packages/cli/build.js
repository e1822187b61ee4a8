import { readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const root = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: ['src/main.ts', 'src/*-thread.ts', 'src/loading-process.ts', 'src/commands/*.ts'],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // The workspaces are private, so they are bundled. Everything else installs with the root package.
  external: Object.keys(root.dependencies),
  logLevel: 'warning',
});
