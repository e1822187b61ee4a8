export { CollectorUptime } from './collector-uptime.ts';
export { deadLetter, eraseFromDeadLetters } from './dead-letters/store.ts';
export { type DeadLetter, deadLetters } from './dead-letters/tables.ts';
export {
  applyUneventful,
  catchUp,
  decideUneventful,
  entriesAfter,
  type Progress,
  type TrackHead,
  takeEntries,
} from './fix-journal/catch-up.ts';
export {
  appendsBetween,
  eraseFromJournal,
  eraseUsersFromJournal,
  holdOffAppends,
  journalPartitions,
  readAppends,
  readEntries,
} from './fix-journal/entries.ts';
export { entryOf, type JournalEntry, lineOf, MOST_ENTRIES_A_USER } from './fix-journal/lines.ts';
export { appendId, type JournalHead, journalAppends, journalHeads } from './fix-journal/tables.ts';
export { changeStates } from './group-tracks.ts';
export { addToRuns, type FixRun } from './history/fix-runs.ts';
export {
  eraseFixChunks,
  eraseFromTail,
  flushTail,
  keptFixBatches,
  keptPart,
  readKeptFixes,
  secondOf,
  storeRun,
} from './history/fixes.ts';
export { type PackedFix, packFix, unpackFix } from './history/packed-fix.ts';
export { keepsStays, stayRetention } from './history/stay-retention.ts';
export {
  dismissedSpots,
  fixChunks,
  historyTables,
  nearMisses,
  nightSpan,
  RETAINED_COLUMNS,
  type Retained,
  replacedUntil,
  retained,
  type StayField,
  type StoredStay,
  stays,
} from './history/tables.ts';
export { maskedBatches, maskedInputs, maskedLetter, visibleFixBatches } from './history/visible.ts';
export {
  backlogFrom,
  type Command,
  intakeOf,
  noteOverload,
  publishFixes,
  publishInputs,
  type QueuedInput,
} from './inputs.ts';
export { Recorder } from './log/recorder.ts';
export {
  breakLogChain,
  checkpointEveryMs,
  isLogged,
  type LoggedResult,
  type LogRecord,
  type LogStep,
  loggedResult,
} from './log/records.ts';
export { forgetLog, logMessages, openRecord, type SealedRecord, sealRecords } from './log/sealing.ts';
export { parseInputs } from './parse-inputs.ts';
export { messagesByPartition, partitionOf } from './partitions.ts';
export { PrivacyMask } from './privacy-mask.ts';
export {
  type GroupTrack,
  isTailDue,
  type Timer,
  type Track,
  timerAfter,
  timersOf,
  tracks,
  upkeepDueAt,
} from './tables.ts';
export { editState, getTrack, newTrack, noteChangedRules, storedTrack, trackForUpdate } from './tracks.ts';
