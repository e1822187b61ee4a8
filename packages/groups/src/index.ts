export { occasionOf, SAME_OCCASION_MS, wasArrivalTold } from './expectations/occasion.ts';
export { deadlineAfter, movedOn, rescheduled } from './expectations/schedule.ts';
export { checkTimeOf, type Expectation, expectations, type Schedule } from './expectations/tables.ts';
export { alignExpectations, expectationsIn, removeExpectations } from './expectations/upkeep.ts';
export { checkInsDuring } from './member-checkins.ts';
export {
  groupsOf,
  type JoinedGroup,
  lockGroup,
  memberName,
  membersOf,
  requireMember,
  requireOwner,
} from './members.ts';
export type {
  Alarm,
  Follow,
  Group,
  GroupCheckIn,
  GroupEvent,
  GroupInvitation,
  GroupNews,
  Membership,
} from './tables.ts';
export {
  beginningOf,
  GROUP_ROLES,
  groupCheckIns,
  groupCounters,
  groupEvents,
  groupInvitations,
  groups,
  groupTables,
  memberships,
} from './tables.ts';
