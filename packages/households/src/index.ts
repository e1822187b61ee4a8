export { type Actor, changeGroupAs } from './change-group.ts';
export {
  addExpectation,
  changeExpectation,
  deleteExpectation,
  mayManage,
  watchedPlace,
} from './expectations/manage.ts';
export { settleExpectations } from './expectations/settle.ts';
export { type FollowerChannel, followerChannels, setFollowing } from './following.ts';
export {
  addGroupPlace,
  deleteGroupPlace,
  editGroupPlace,
  isSamePlace,
  type PlaceEdit,
  requireRoomForEdits,
  writeGroupPlaces,
} from './group-places.ts';
export { closeGroup, createGroup, renameGroup } from './groups.ts';
export {
  inviteToGroup,
  joinGroup,
  mayCreateAccount,
  openGroupInvitations,
  requireGroupInvitation,
  revokeGroupInvitation,
} from './invitations.ts';
export { GROUP_LIMITS } from './limits.ts';
export { endMembership, handOver, isLastOwner, setMemberRole } from './members.ts';
export { noteRestoredSharing, setSharing, sharedPlaces, stopSharing, versionOf } from './sharing.ts';
