import { closeSync, openSync } from 'node:fs';
import { basename } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { withPlatform } from '@sojourn/operations';
import type { Platform } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import { addLoad, type CatalogueLoad, listLoads, loadJson, removeLoad, sweepCatalogue } from '@sojourn/venues';
import { loadingSettings, runLoad } from '@sojourn/venues/load';
import { Command } from 'commander';
import { withExistingPlatform } from '../existing-platform.ts';
import { ProgressLine, reportSkips } from '../files/report.ts';
import { counted } from '../output.ts';

interface ImportOptions {
  name?: string;
  credit?: string;
  encoding?: string;
  json?: boolean;
}

function openFile(path: string): number {
  try {
    return openSync(path, 'r');
  } catch (error) {
    const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw new InputError(`${path}: cannot be read (${reason}).`);
  }
}

/** A running server would do this too, but there may be none. */
async function freeSpace({ store, clock }: Platform): Promise<void> {
  while (await sweepCatalogue(store, clock.now()));
}

/** A terminal gets one line that changes, and a log a line for each tenth. */
function progressOf(name: string): { show(share: number): void; clear(): void } {
  const line = new ProgressLine();
  let tenths = 0;
  return {
    show(share) {
      line.show(name, share);
      if (process.stderr.isTTY || Math.floor(share * 10) <= tenths) return;
      tenths = Math.floor(share * 10);
      console.error(`${name}: ${tenths * 10}%`);
    },
    clear: () => line.clear(),
  };
}

async function load(platform: Platform, fd: number, name: string, options: ImportOptions): Promise<CatalogueLoad> {
  const started = await addLoad(platform, name);
  const discard = (): Promise<void> => removeLoad(platform.store, started.id).catch(() => {});
  const signals = ['SIGINT', 'SIGTERM'];
  const progress = progressOf(name);
  for (const signal of signals) process.once(signal, discard);
  try {
    const { credit, encoding } = options;
    return await runLoad(platform, started, { fd, credit, encoding, onProgress: progress.show });
  } catch (error) {
    await discard();
    await freeSpace(platform).catch(() => {});
    throw error;
  } finally {
    for (const signal of signals) process.off(signal, discard);
    progress.clear();
    closeSync(fd);
  }
}

const importCommand = new Command('import')
  .description('add a file of venues, or update them from a newer one; also while serving')
  .argument('<file>', 'OpenStreetMap .osm.pbf, GeoJSON, or CSV with name,lat,lon,category')
  .option('--name <name>', 'replaces what was loaded under this name in the same area (default: the file’s name)')
  .option('--credit <text>', 'shown with each venue of a CSV or GeoJSON file')
  .option('--encoding <name>', 'for text that is not UTF-8, such as windows-1252 or utf-16')
  .option('--json', 'print the result as JSON')
  .action((path: string, options: ImportOptions) => {
    const fd = openFile(path);
    return withPlatform(loadingSettings(process.env), async (platform) => {
      const loaded = await load(platform, fd, options.name?.trim() || basename(path), options);
      const { name, venues, skipped, replaced } = loaded;
      reportSkips(name, skipped);
      const replacing = replaced.length > 0 ? `, in place of the earlier ${replaced.join(', ')}` : '';
      const text = `Loaded ${counted(venues, 'venue', 'venues')} from ${name}${replacing}.`;
      console.log(options.json ? JSON.stringify(loadJson(loaded)) : text);
      await freeSpace(platform);
    });
  });

function describe(one: CatalogueLoad): string {
  const { id, name, status, share, venues, credit, problem } = one;
  const state = status === 'loading' ? `loading, ${Math.floor(share * 100)}%` : counted(venues, 'venue', 'venues');
  return [id, loadJson(one).startedAt, name, problem ?? state, credit].filter(Boolean).join('  ');
}

const listCommand = new Command('list')
  .description('list the files that were loaded')
  .option('--json', 'print a line of JSON for each')
  .action(({ json }: { json?: boolean }) =>
    withExistingPlatform(async (platform) => {
      const loads = await listLoads(platform);
      for (const one of loads) console.log(json ? JSON.stringify(loadJson(one)) : describe(one));
      if (loads.length === 0) console.error('The catalogue is empty.');
    }),
  );

const removeCommand = new Command('remove')
  .description('take a file’s venues out of the catalogue; no visit changes')
  .argument('<id>', 'or its name, as "list" shows them')
  .action((given: string) =>
    withExistingPlatform(async (platform) => {
      const named = (await listLoads(platform)).filter(({ name }) => name === given);
      if (named.length > 1) throw new InputError(`${named.length} files have that name. Give the id of one.`);
      await removeLoad(platform.store, named[0]?.id ?? given);
      await freeSpace(platform);
      console.log(`Removed ${given}.`);
    }),
  );

export const command = new Command('venues').description('manage the catalogue of venues that stays are named from');
for (const action of [importCommand, listCommand, removeCommand]) command.addCommand(action);
