import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fairShare, LEASE_MS, leave, partitionsOf, release, renew } from './rebalance.ts';

function round(before, workers, partitions, now) {
  let assignment = before;
  for (const worker of workers) {
    const owners = assignment?.owners ?? [];
    assignment = renew(assignment, worker, partitions, now);
    for (const [partition, owner] of owners.entries()) {
      if (owner && owner in assignment.leases) expect(assignment.owners[partition]).toBe(owner);
    }
    assignment = release(assignment, worker, partitionsOf(assignment, worker).slice(0, fairShare(assignment, worker)));
  }
  return assignment;
}

test('whoever comes and dies, the shares even out, and nothing is taken from a live owner', () => {
  const crews = fc.array(fc.shuffledSubarray([...'abcdefghi'], { minLength: 1 }), { minLength: 1, maxLength: 5 });
  const property = fc.property(crews, fc.integer({ min: 1, max: 64 }), (history, partitions) => {
    let [assignment, now] = [undefined, 0];
    for (const workers of history) {
      for (let renewals = 0; renewals < 8; renewals++) {
        now += LEASE_MS / 5;
        assignment = round(assignment, workers, partitions, now);
      }
      const shares = workers.map((worker) => partitionsOf(assignment, worker).length);
      expect(shares.reduce((sum, share) => sum + share)).toBe(partitions);
      expect(Math.max(...shares) - Math.min(...shares)).toBeLessThanOrEqual(1);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('partitions pass on at once after a clean stop, or when the clock is set back past a dead lease', () => {
  const held = renew(undefined, 'a', 4, 1e9);
  expect(partitionsOf(renew(held, 'b', 4, 1e9), 'b')).toEqual([]);
  expect(partitionsOf(renew(leave(held, 'a'), 'b', 4, 1e9), 'b')).toHaveLength(4);
  expect(partitionsOf(renew(held, 'b', 4, 1e6), 'b')).toHaveLength(4);
});
