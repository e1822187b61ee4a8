import { expect, test } from 'vitest';
import { householdFaults } from './household.ts';

const arrival = (name, number) => ({ userId: 'walker', place: { name }, number });
const heard = () => ({ arrivals: [arrival('A', 1), arrival('B', 2)], alarms: [{ expectationId: 'missed' }] });

test.each([
  ['nothing in a clean run', () => {}, []],
  ['a lost arrival', ({ group }) => group.arrivals.pop(), [/^LOST: the group’s arrival walker at B/]],
  ['a follower told twice', ({ follower }) => follower.arrivals.push(arrival('A', 1)), [/^DOUBLED: the follower’s/]],
  ['a gap in the numbers', ({ group }) => group.arrivals[1].number++, [/3 in place of 2/]],
  ['a repeated number', ({ group }) => group.arrivals[1].number--, [/1 in place of 2/]],
  ['a lost alarm', ({ follower }) => follower.alarms.pop(), [/^LOST: the follower’s alarm/]],
  ['a doubled alarm', ({ group }) => group.alarms.push(group.alarms[0]), [/^DOUBLED: the group’s alarm/]],
  ['a false alarm', ({ group }) => group.alarms.push({ expectationId: 'met' }), [/^FALSE: the group’s alarm met/]],
  ['a deadline that nobody looked at', (account) => account.unsettled++, [/never settled/]],
])('the verdict on a household finds %s', (_, spoil, faults) => {
  const owed = { arrivals: ['walker at A', 'walker at B'], missed: ['missed'] };
  const account = { ...owed, unsettled: 0, group: heard(), follower: heard() };
  spoil(account);
  expect(householdFaults(account)).toEqual(faults.map((fault) => expect.stringMatching(fault)));
});
