import { freePorts } from './ports.ts';
import { type NatsProgram, requireProgram } from './programs.ts';
import { type Cluster, disposeAll, Server, whenReady } from './server.ts';

const NODES = 3;
/** A cluster usually forms in a second, and in seven on a busy machine. */
const FORMING_LIMIT_MS = 15_000;

export interface NatsCluster extends Cluster {
  /** The node that leads `stream` or, with none named, the cluster's JetStream metadata. */
  leader(stream?: string): Promise<Server>;
}

interface JetStreamReport {
  meta_cluster?: { leader?: string };
  account_details?: { stream_detail?: { name: string; cluster?: { leader?: string } }[] }[];
}

function launch(port: number, moreArguments: string[], version: NatsProgram): Promise<Server> {
  const program = requireProgram(version);
  return Server.launch({
    port,
    url: `nats://127.0.0.1:${port}`,
    words: (folder) => [...program, '-js', '-sd', folder, '-a', '127.0.0.1', '-p', `${port}`, ...moreArguments],
    ready: /Server is ready/,
  });
}

export async function startNats(moreArguments: string[] = [], version: NatsProgram = 'nats-server'): Promise<Server> {
  const [port = 0] = await freePorts(1);
  return launch(port, moreArguments, version);
}

async function leaderSeenBy(monitorPort: number | undefined, stream: string | undefined): Promise<string | undefined> {
  const response = await fetch(`http://127.0.0.1:${monitorPort}/jsz?streams=true`);
  const { meta_cluster, account_details = [] } = (await response.json()) as JetStreamReport;
  if (!stream) return meta_cluster?.leader;
  return account_details.flatMap((account) => account.stream_detail ?? []).find(({ name }) => name === stream)?.cluster
    ?.leader;
}

/** Two nodes are enough to elect a leader, which may not yet know of the third. */
async function placeTrialStream(url: string): Promise<true> {
  const [{ connect }, { jetstreamManager }] = await Promise.all([
    import('@nats-io/transport-node'),
    import('@nats-io/jetstream'),
  ]);
  const connection = await connect({ servers: url.split(',') });
  try {
    const { streams } = await jetstreamManager(connection);
    await streams.add({ name: 'TRIAL', num_replicas: NODES });
    await streams.delete('TRIAL');
    return true;
  } finally {
    await connection.close();
  }
}

async function formCluster(version: NatsProgram): Promise<NatsCluster> {
  const ports = await freePorts(NODES * 3);
  const [clientPorts, monitorPorts] = [ports.splice(0, NODES), ports.splice(0, NODES)];
  const routes = ports.map((port) => `nats://127.0.0.1:${port}`);
  const nodes = await Promise.all(
    clientPorts.map((port, i) => {
      const clustering = ['--cluster_name', 'test', '--cluster', `${routes[i]}`, '--routes', routes.join()];
      return launch(port, ['-n', `node${i}`, '-m', `${monitorPorts[i]}`, ...clustering], version);
    }),
  );
  const leader = (stream?: string): Promise<Server> =>
    whenReady('a NATS leader', async () => {
      for (const [i, node] of nodes.entries()) {
        if (node.pid && (await leaderSeenBy(monitorPorts[i], stream)) === `node${i}`) return node;
      }
      return undefined;
    });
  const url = nodes.map((node) => node.url).join();
  // A request that is made before there is a leader waits out its whole timeout.
  const trial = (): Promise<true | undefined> =>
    leaderSeenBy(monitorPorts[0], undefined).then((name) => (name ? placeTrialStream(url) : undefined));
  await whenReady('every NATS node to take a stream', trial, FORMING_LIMIT_MS).catch(async (error) => {
    await disposeAll(nodes);
    throw error;
  });
  return { url, nodes, leader, dispose: () => disposeAll(nodes) };
}

/** Three nodes. Set SOJOURN_NATS_REPLICAS to 3 for streams that outlive one of them. */
export function startNatsCluster(version: NatsProgram = 'nats-server'): Promise<NatsCluster> {
  // In about one start in 50, NATS 2.10 leaves a node out of JetStream for good, so a new cluster is tried.
  return whenReady('a NATS cluster', () => formCluster(version));
}
