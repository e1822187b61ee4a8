import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Db } from 'mongodb';
import { describe, inject } from 'vitest';
import { withDatabase } from '../../infra/test-servers/mongod.ts';
import { startNats } from '../../infra/test-servers/nats.ts';
import { describeWith, IN_CI } from './programs.ts';

export interface Installation {
  /** The settings that lead to it. */
  env: Record<string, string>;
  /** Call it once everything that uses the installation has stopped. */
  dispose(): Promise<void>;
}

export interface TestBackend {
  kind: 'embedded' | 'scaled';
  /** An empty installation. Its database may have the collections and indexes of an earlier one, unless it is `untouched`. */
  create(options?: { untouched?: boolean }): Promise<Installation>;
}

export async function createEmbedded(): Promise<Installation> {
  const folder = await mkdtemp(join(tmpdir(), 'sojourn-data-'));
  return {
    env: { SOJOURN_DATA_DIR: folder, SOJOURN_SECRET: randomBytes(24).toString('hex') },
    dispose: () => rm(folder, { recursive: true, force: true }),
  };
}

async function askStarter(path: string): Promise<string> {
  const response = await fetch(`${inject('mongodStarter')}/${path}`);
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}

async function empty(database: Db): Promise<void> {
  for (const collection of await database.collections()) await collection.deleteMany({});
}

/** Creating the collections and indexes takes seconds under emulation, so a database is used again if it is as Sojourn made it. */
async function giveBack(database: Db, untouched: boolean): Promise<void> {
  const collections = await database.listCollections({}, { nameOnly: false }).toArray();
  if (untouched || collections.some(({ options }) => options?.validator)) await database.dropDatabase();
  else await askStarter(`done/${database.databaseName}`);
}

async function createScaled({ untouched = false } = {}): Promise<Installation> {
  const mongodbUrl = await askStarter(untouched ? 'new' : 'used');
  await withDatabase(mongodbUrl, empty);
  const nats = await startNats();
  return {
    env: {
      SOJOURN_NATS_URL: nats.url,
      SOJOURN_MONGODB_URL: mongodbUrl,
      SOJOURN_SECRET: randomBytes(24).toString('hex'),
    },
    async dispose() {
      await Promise.all([nats.dispose(), withDatabase(mongodbUrl, (database) => giveBack(database, untouched))]);
    },
  };
}

/** Outside CI, SOJOURN_TEST_BACKENDS can name just one of them. */
export function isWanted(kind: TestBackend['kind']): boolean {
  const wanted = (!IN_CI && process.env.SOJOURN_TEST_BACKENDS) || 'embedded,scaled';
  if (!/^(embedded|scaled)(,(embedded|scaled))?$/.test(wanted)) {
    throw new Error('SOJOURN_TEST_BACKENDS must be embedded or scaled.');
  }
  return wanted.includes(kind);
}

/** Runs a suite once on each backend. */
export function describeBackends(name: string, suite: (backend: TestBackend) => void): void {
  if (isWanted('embedded')) describe(`${name} (embedded)`, () => suite({ kind: 'embedded', create: createEmbedded }));
  if (isWanted('scaled')) {
    describeWith(['nats-server', 'mongod'], `${name} (scaled)`, () => suite({ kind: 'scaled', create: createScaled }));
  }
}
