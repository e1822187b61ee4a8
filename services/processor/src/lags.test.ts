import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Lags } from './lags.ts';

const USERS = ['a', 'b', 'c'];
const step = fc.record({ userId: fc.constantFrom(...USERS), keepsLast: fc.option(fc.nat(2), { freq: 2 }) });

test('a user’s entries are their own, in order, until they are released', () => {
  fc.assert(
    fc.property(fc.array(step, { size: 'medium' }), (steps) => {
      const lags = new Lags();
      let expected = [];
      for (const [n, { userId, keepsLast }] of steps.entries()) {
        if (keepsLast === null) {
          const entry = [
            userId,
            n + 1,
            [n * 60_000, 0, `phone-${userId}`, n / 7, -n / 3 - 1, null, 0],
            n % 3 ? null : n,
          ];
          lags.add(entry);
          lags.add(entry);
          expected.push(entry);
        } else {
          const upTo = expected.filter(([id]) => id === userId).at(-1 - keepsLast)?.[1] ?? 0;
          lags.release(userId, upTo);
          expected = expected.filter(([id, sequence]) => id !== userId || sequence > upTo);
        }
        const byUser = USERS.map((one) => expected.filter(([id]) => id === one));
        expect(USERS.map((id) => lags.entriesOf(id))).toEqual(byUser);
        expect(USERS.map((id) => lags.of(id)?.entries)).toEqual(byUser.map(({ length }) => length || undefined));
        const timed = USERS.filter((_, i) => (byUser[i].at(-1)?.[3] ?? Infinity) <= 6);
        expect(
          lags
            .dueTimers(6)
            .map(({ userId }) => userId)
            .sort(),
        ).toEqual(timed);
        expect(lags.firstSequence ?? 0).toBeLessThanOrEqual(expected[0]?.[1] ?? 0);
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});
