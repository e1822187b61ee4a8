import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type {} from 'vitest';
import type { TestProject } from 'vitest/node';
import { startMongod } from './mongod.ts';
import type { Server } from './server.ts';

declare module 'vitest' {
  interface ProvidedContext {
    /** `/new` answers with the URL of a new database, `/used` with one that `/done/NAME` gave back if there is any. */
    mongodStarter: string;
  }
}

/** mongod is costly, so a run shares one, which starts when a test process first asks for it. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  let mongod: Promise<Server> | undefined;
  const spare: string[] = [];
  const starter = createServer((request, response) => {
    const [, verb, done = ''] = (request.url ?? '').split('/');
    if (verb === 'done') return void response.end(String(spare.push(done)));
    const name = (verb === 'used' && spare.shift()) || `test_${randomUUID().slice(-12)}`;
    mongod ??= startMongod();
    mongod.then(
      ({ url }) => response.end(`${url}/${name}`),
      (error) => response.writeHead(500).end(String(error)),
    );
  });
  await new Promise<void>((resolve) => starter.listen(0, '127.0.0.1', resolve));
  project.provide('mongodStarter', `http://127.0.0.1:${(starter.address() as AddressInfo).port}`);
  return async () => {
    starter.close().closeAllConnections();
    const started = await mongod?.catch(() => undefined);
    await started?.dispose();
  };
}
