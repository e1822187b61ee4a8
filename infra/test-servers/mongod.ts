import type { Db } from 'mongodb';
import { freePorts } from './ports.ts';
import { requireProgram } from './programs.ts';
import { type Cluster, disposeAll, Server, whenReady } from './server.ts';

const SET = 'test';
const FRUGAL = [
  '--wiredTigerCacheSizeGB=0.5',
  '--setParameter=diagnosticDataCollectionEnabled=false',
  // On a busy machine most operations would pass the usual 100 ms, and each would be logged.
  '--slowms=60000',
];

function launch(port: number, moreArguments: string[]): Promise<Server> {
  const program = requireProgram('mongod');
  const address = ['--bind_ip', '127.0.0.1', '--port', `${port}`, '--nounixsocket'];
  return Server.launch({
    port,
    url: `mongodb://127.0.0.1:${port}`,
    words: (folder) => [...program, '--dbpath', folder, ...address, '--quiet', ...FRUGAL, ...moreArguments],
    ready: /Waiting for connections/,
  });
}

/** Connects for the length of `work`, to the database that `url` names. */
export async function withDatabase<Result>(url: string, work: (database: Db) => Promise<Result>): Promise<Result> {
  const { MongoClient } = await import('mongodb');
  const client = new MongoClient(url);
  try {
    return await work(client.db());
  } finally {
    await client.close();
  }
}

export async function startStandaloneMongod(): Promise<Server> {
  const [port = 0] = await freePorts(1);
  return launch(port, []);
}

/** A replica set of one member. Add `/DATABASE` to its `url`. */
export async function startMongod(): Promise<Server> {
  return (await startMongoReplicaSet(1)).leader();
}

/** Its `url` names the database `sojourn`, and its `leader` is the primary. */
export async function startMongoReplicaSet(members = 3): Promise<Cluster> {
  const ports = await freePorts(members);
  const nodes = await Promise.all(ports.map((port) => launch(port, ['--replSet', SET, '--oplogSize', '256'])));
  const hosts = ports.map((port) => `127.0.0.1:${port}`);
  const ask = (host: string | undefined, command: object): Promise<Record<string, unknown>> =>
    withDatabase(`mongodb://${host}/admin?directConnection=true`, (admin) => admin.command(command));
  const leader = (): Promise<Server> =>
    whenReady('a MongoDB primary', async () => {
      for (const [i, node] of nodes.entries()) {
        if (node.pid && (await ask(hosts[i], { hello: 1 })).isWritablePrimary) return node;
      }
      return undefined;
    });
  const settings = { electionTimeoutMillis: 5000 };
  await ask(hosts[0], { replSetInitiate: { _id: SET, settings, members: hosts.map((host, _id) => ({ _id, host })) } });
  await leader();
  return { url: `mongodb://${hosts}/sojourn?replicaSet=${SET}`, nodes, leader, dispose: () => disposeAll(nodes) };
}
