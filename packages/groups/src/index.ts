export {
  groupsOf,
  type JoinedGroup,
  lockGroup,
  memberName,
  membersOf,
  requireMember,
  requireOwner,
} from './members.ts';
export type { Follow, Group, GroupCheckIn, GroupEvent, GroupNews, Membership } from './tables.ts';
export { GROUP_ROLES, groupCheckIns, groupEvents, groups, groupTables, memberships } from './tables.ts';
