import { DiscardPolicy, StorageType, type StreamInfo } from '@nats-io/jetstream';
import { QUEUE_NAMES } from '@sojourn/queue';
import { Link } from '@sojourn/queue/jetstream/link';
import { streamOf } from '@sojourn/queue/jetstream/streams';
import { type Finding, ok, problem, warning } from './finding.ts';

const CHECK = 'nats';
const NEARLY_FULL = 0.8;

function streamFaults({ config, state, cluster }: StreamInfo): Finding[] {
  const { name, storage, discard, max_age, max_bytes } = config;
  const lagging = cluster?.replicas?.filter(({ offline }) => offline).map((replica) => replica.name) ?? [];
  const mayDrop = discard !== DiscardPolicy.New || max_age > 0;
  return [
    storage !== StorageType.File &&
      problem(CHECK, `${name} is kept in memory.`, 'Delete it once it is empty, and restart Sojourn to make it anew.'),
    mayDrop &&
      problem(CHECK, `${name} can drop unhandled messages.`, `Run: nats stream edit ${name} --discard new --max-age 0`),
    max_bytes > 0 &&
      state.bytes > max_bytes * NEARLY_FULL &&
      warning(CHECK, `${name} is nearly full.`, 'Add workers, or raise SOJOURN_QUEUE_MAX_MB.'),
    lagging.length > 0 && warning(CHECK, `${name} has no copy on ${lagging.join(', ')}.`, 'Start that server again.'),
  ].filter((finding) => finding !== false);
}

/** A client cannot read `sync_interval`, so one copy is always worth a warning. */
function durability(replicas: number, isCluster: boolean): Finding {
  if (replicas >= 3) return ok(CHECK, `Each queue has ${replicas} copies.`);
  const remedy = isCluster
    ? 'Set SOJOURN_NATS_REPLICAS to 3.'
    : 'Check that its jetstream block has "sync_interval: always" (NATS 2.10 or later), or run a cluster of three.';
  return warning(CHECK, 'With fewer than three copies, a power cut can lose fixes that were not yet synced.', remedy);
}

export async function checkNats(url: string): Promise<Finding[]> {
  const link = await Link.open(url);
  try {
    const { info } = link.connection;
    const streams = await link.call(() =>
      Promise.all(QUEUE_NAMES.map((name) => link.manager.streams.info(streamOf(name)))),
    );
    const replicas = Math.min(...streams.map(({ config }) => config.num_replicas));
    const findings = [durability(replicas, Boolean(info?.cluster)), ...streams.flatMap(streamFaults)];
    if (!info?.auth_required) {
      const remedy = 'Give it a user and password, and put them in SOJOURN_NATS_URL.';
      findings.push(warning(CHECK, 'Anyone who reaches it can read every position.', remedy));
    }
    return findings;
  } finally {
    await link.close();
  }
}
