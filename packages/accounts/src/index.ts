export {
  acceptInvitation,
  INVITATION_DAYS,
  invitationLink,
  invite,
  openInvitations,
  requireInvitation,
  revokeInvitation,
  revokeInvitationsBy,
  SET_UP,
  setUpLink,
} from './sign-in/invitations.ts';
export { OIDC, savePasswordHash, signInSummary, unlinkIdentity } from './sign-in/methods.ts';
export { createResetLink, requireResetLink, spendResetLink, voidResetLinks } from './sign-in/password-resets.ts';
export { type AuthRecord, lookUpHash, openRecord, ownerOfRecord, recordId, sealRecord } from './sign-in/records.ts';
export { endSessions, sessionsOf } from './sign-in/sessions.ts';
export {
  accountTables,
  attempts,
  type Invitation,
  invitations,
  pendingSignIns,
  type SealedRecord,
  sessions,
  signInMethods,
  twoFactors,
} from './sign-in/tables.ts';
export { createApiToken, userOfApiToken } from './users/api-tokens.ts';
export { capsOf, DEFAULT_CAPS, historyLimits, requireRoom } from './users/caps.ts';
export { markerOf, markUserChanged } from './users/changes.ts';
export { currentPause } from './users/pauses.ts';
export { allowPrivateHost, guardFor, listPrivateHosts, withdrawPrivateHost } from './users/private-hosts.ts';
export {
  type Account,
  type ApiToken,
  apiTokens,
  type Caps,
  changeMarkers,
  ELSEWHERE_MODES,
  isPerson,
  type Person,
  type User,
  users,
  userTables,
} from './users/tables.ts';
export {
  changeAccount,
  changeEmail,
  changeUser,
  countAccounts,
  createUser,
  DEFAULT_HISTORY_DAYS,
  findUserByEmail,
  findUsers,
  getAccount,
  getUser,
  hasAdministrator,
  isLastAdministrator,
  normaliseEmail,
  requireAccount,
  requireUser,
  setRole,
} from './users/users.ts';
