export {
  countHeld,
  groupCaps,
  groupRoom,
  MOST_GROUP_CAP,
  requireGroupRoom,
  requireRoomToOwn,
} from './applications/caps.ts';
export { personId, requirePerson } from './applications/people.ts';
export {
  applicationTables,
  type GroupKey,
  groupKeys,
  groupPeople,
  KEY_SCOPES,
  type KeyScope,
} from './applications/tables.ts';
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
  GroupCaps,
  GroupCheckIn,
  GroupEvent,
  GroupInvitation,
  GroupNews,
  Membership,
  PublishedCheckIn,
} from './tables.ts';
export {
  beginningOf,
  EVENT_KEPT_MS,
  GROUP_ROLES,
  groupCheckIns,
  groupCounters,
  groupEvents,
  groupInvitations,
  groups,
  groupTables,
  memberships,
  personOf,
} from './tables.ts';
