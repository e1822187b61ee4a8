export { createPlatform } from './create.ts';
export { clockRecords, expiryClock } from './expiry-clock.ts';
export { type InTransaction, inTransaction, type Platform, type StoreAndClock } from './platform.ts';
export { SERVICE_NAMES, type Service, type ServiceName, WEB_SERVICES } from './service.ts';
export {
  announcePresence,
  HEARTBEAT_MS,
  type Intake,
  isRunning,
  readPresences,
  refuseWhileRunning,
} from './workers/presence.ts';
export { readWorkers } from './workers/roster.ts';
export { type Assignment, assignments, type Presence, presences, workerTables } from './workers/tables.ts';
