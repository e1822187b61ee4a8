export { ChangeWatcher, changeWatcherOf, waitForCollectors } from './phones/change-watcher.ts';
export { type Login, readLogin, tokenOf, usernameOf } from './phones/credentials.ts';
export {
  configureDevice,
  createDevice,
  deleteDevice,
  type PairedDevice,
  requireDevice,
  rotatePassword,
} from './phones/devices.ts';
export { encryptionKeysOf } from './phones/keys.ts';
export { judgeAddress, REACHES } from './phones/reach.ts';
export { chooseRegions } from './phones/regions.ts';
export { tellOfSilence, tellOfSilentDevices } from './phones/silence.ts';
export {
  type Device,
  devices,
  deviceTables,
  HEARD_PRECISION_MS,
  type SentRegions,
  unopenedMessages,
  withRefusals,
} from './phones/tables.ts';
export { keepUnopened } from './phones/unopened.ts';
export { listQuotaUse, providerOf, type QuotaUse, quotasOf } from './polling/quotas.ts';
export { connectionOf, withoutCredentials } from './polling/secrets.ts';
export {
  changeSource,
  createSource,
  deleteSource,
  isHeld,
  isSameDevice,
  requireSource,
} from './polling/sources.ts';
export {
  type PolledSource,
  polledSources,
  pollingTables,
  providers,
  SUBSCRIPTION_LEASE_MS,
  schedulerLeases,
} from './polling/tables.ts';
export { bookTurns, changeProvider } from './polling/turns.ts';
