import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type {} from 'vitest';
import type { TestProject } from 'vitest/node';
import { startMongod } from './mongod.ts';
import type { Server } from './server.ts';

declare module 'vitest' {
  interface ProvidedContext {
    /** Answers with the shared mongod's URL. */
    mongodStarter: string;
  }
}

/** mongod is costly, so a run shares one, which starts when a test process first asks for it. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  let mongod: Promise<Server> | undefined;
  const starter = createServer((_request, response) => {
    mongod ??= startMongod();
    mongod.then(
      ({ url }) => response.end(url),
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
