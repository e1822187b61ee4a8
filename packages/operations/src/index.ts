export { listReveals, recordReveal } from './audit.ts';
export { backUp } from './backup/backup.ts';
export { restore } from './backup/restore.ts';
export {
  type DeadLetterSummary,
  dropDeadLetter,
  eachDeadLetter,
  findDeadLetter,
  retryDeadLetter,
  revealDeadLetter,
  summaryOf,
} from './dead-letters.ts';
export {
  detailsOfGroup,
  type GroupDetails,
  groupCapChanges,
  limitsOfGroup,
  setGroupCaps,
} from './group-administration.ts';
export { openPlatform, openPlatformWithoutSecret, openQueueOf, withPlatform } from './open.ts';
export type { SeenVisit } from './replay/differences.ts';
export { relocation } from './replay/relocate.ts';
export { type ReplayEvent, type ReplayWindow, replayLog } from './replay/replay.ts';
export { type CheckinTrace, latestCheckinId, traceCheckin } from './replay/trace.ts';
export { ALL_TABLES } from './schema.ts';
export { findVault, requireVault, settleFingerprint } from './secret/fingerprint.ts';
export { findLosses, type Losses, type LossKind, openForReset, resetSecret } from './secret/reset.ts';
export { readStatus, type Status } from './status.ts';
export { tallyDeliveries } from './tallies.ts';
export {
  capChanges,
  detailsOf,
  outlineOf,
  resetByOperator,
  setCaps,
  setSuspended,
  type UserDetails,
} from './user-administration.ts';
