import { SECOND } from '@sojourn/core/time';
import type { Assignment } from '@sojourn/platform';

/** How long a dead processor's partitions wait. */
export const LEASE_MS = 10 * SECOND;

export function partitionsOf({ owners }: Assignment, worker: string): number[] {
  return owners.flatMap((owner, partition) => (owner === worker ? [partition] : []));
}

/** How many partitions `worker` should hold, so that all are held and the shares differ by at most one. */
export function fairShare({ leases, owners }: Assignment, worker: string): number {
  const workers = Object.keys(leases).sort();
  const spare = workers.indexOf(worker) < owners.length % workers.length ? 1 : 0;
  return Math.floor(owners.length / workers.length) + spare;
}

/** Renews the worker's lease, frees what lapsed leases held, and takes free partitions up to its share. */
export function renew(before: Assignment | undefined, worker: string, partitions: number, now: number): Assignment {
  // A lease that ends too far ahead was written before the clock was set back.
  const live = Object.entries(before?.leases ?? {}).filter(([, until]) => until > now && until <= now + 2 * LEASE_MS);
  const leases = { ...Object.fromEntries(live), [worker]: now + LEASE_MS };
  const owners = Array.from({ length: partitions }, (_, partition) => {
    const owner = before?.owners[partition];
    return owner && owner in leases ? owner : null;
  });
  const assignment = { leases, owners };
  let wanted = fairShare(assignment, worker) - partitionsOf(assignment, worker).length;
  return { leases, owners: owners.map((owner) => owner ?? (wanted-- > 0 ? worker : null)) };
}

/** Frees all of the worker's partitions but `kept`. A worker does this only once it has stopped reading them. */
export function release({ leases, owners }: Assignment, worker: string, kept: number[]): Assignment {
  return {
    leases,
    owners: owners.map((owner, partition) => (owner === worker && !kept.includes(partition) ? null : owner)),
  };
}

export function leave(assignment: Assignment, worker: string): Assignment {
  const { [worker]: _, ...leases } = assignment.leases;
  return { leases, owners: release(assignment, worker, []).owners };
}
