import { type Store, SYSTEM } from '@sojourn/store';
import { isRunning, readPresences } from './presence.ts';
import { assignments, type Presence } from './tables.ts';

/** The running processes, oldest first, each with the partitions that it holds a lease on. */
export async function readWorkers(store: Store, now: number): Promise<(Presence & { partitions: number[] })[]> {
  const [presences, [assignment]] = await Promise.all([readPresences(store), store.all(assignments, SYSTEM)]);
  const { owners = [], leases = {} } = assignment ?? {};
  const partitionsOf = (id: string): number[] =>
    (leases[id] ?? 0) > now ? owners.flatMap((owner, partition) => (owner === id ? [partition] : [])) : [];
  return presences
    .filter((presence) => isRunning(presence, now))
    .sort((a, b) => a.upSince - b.upSince)
    .map((presence) => ({ ...presence, partitions: partitionsOf(presence.id) }));
}
