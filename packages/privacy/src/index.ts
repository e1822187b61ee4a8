export { deleteAccount } from './account-deletion.ts';
export { exportAccount } from './account-export.ts';
export { finishAbandonedCleanups, finishCleanups } from './cleanups.ts';
export { changeJournalSettings, countStaysPastHistory } from './journal-settings.ts';
export { eraseRange, liftOffRecord, listOffRecord } from './off-record.ts';
export { pauseUser, resumeUser } from './pauses.ts';
export { expireReplacedStays } from './replaced-stays.ts';
export { changeHistoryDays, STORE_LAG_MS, setHistoryDays } from './retention.ts';
export { cleanups } from './tables.ts';
