export type { Follow, Group, GroupCheckIn, GroupEvent, GroupNews, Membership } from './tables.ts';
export { GROUP_ROLES, groupCheckIns, groupEvents, groups, groupTables, memberships } from './tables.ts';
