import { partitionOf } from '@sojourn/tracking/partitions';
import { expect, test } from 'vitest';
import { Cohort } from './cohort.ts';

const located = { device: 'téléphone', time: 1000, received: 1500, lat: 49.1, lon: -2.9, speed: 0, written: 1200 };
const marker = { private: true, device: 'tablet', time: 2000, received: 2000 };
const zone = { lat: 49.1, lon: -2.9, metres: 50, device: 'tablet', after: 2000, hidden: true };

test('users whose ids share a hash each get their own fixes and zone back, whole', () => {
  const [one, other] = ['costarring', 'liquid'];
  expect(partitionOf(one, 2 ** 32)).toBe(partitionOf(other, 2 ** 32));
  const cohort = new Cohort();
  cohort.add(one, [located, marker], zone);
  expect([cohort.zoneOf(other), cohort.fixesOf(other)]).toEqual([undefined, []]);
  cohort.add(other, [marker]);
  expect(cohort.fixesOf(one)).toEqual([located, marker]);
  expect([cohort.zoneOf(one), cohort.zoneOf(other)]).toEqual([zone, undefined]);
  expect(cohort).toMatchObject({ users: 2, held: 3 });
  cohort.release(one, undefined);
  expect([...cohort.usersWithFixes()]).toEqual([other]);
  expect(cohort).toMatchObject({ held: 1 });
});
