export const GROUP_LIMITS = {
  groupsOfUser: 20,
  keys: 50,
  members: 50,
  openInvitations: 50,
  /** For one member in one group. Each of their fixes is judged against all of these. */
  sharedPlaces: 100,
};
