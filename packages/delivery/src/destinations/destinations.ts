import { isDeepStrictEqual } from 'node:util';
import { capsOf, requireRoom } from '@sojourn/accounts';
import { KINDS } from '@sojourn/destinations/kinds';
import type { Kind, KindName } from '@sojourn/destinations/port';
import { checkTemplate } from '@sojourn/destinations/template';
import { places } from '@sojourn/places';
import { type InTransaction, inTransaction, type Platform } from '@sojourn/platform';
import { ConflictError, InputError, NotFoundError } from '@sojourn/runtime/errors';
import type { Environment } from '@sojourn/runtime/settings';
import { newId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store';
import { releaseWaiting, retryWaiting } from '../actions.ts';
import {
  announceChange,
  checkGroupChoices,
  MOST_GROUP_DESTINATIONS,
  managedByCaller,
  refuseOutsiders,
} from '../news/group-destinations.ts';
import { clearReconnectNotices } from '../notices.ts';
import { type Destination, destinations, shownPlaces } from '../tables.ts';
import { requestConfirmation } from './confirmation.ts';
import { guardOf, openSecrets, type Secrets, sealSecrets, withCredentials } from './connection.ts';
import { type DestinationOwner, getOwner, isGroup } from './owner.ts';
import { changeSettings } from './settings.ts';
import { CLEARING_TIMEOUT_MS, clearShownPlace, invalidateShownPlace, recheckShownPlaces } from './shown-places.ts';

/** More than a busy day of real visits. */
const DEFAULT_DAILY_CAP = 20;

/** Announced with the kind of each new destination. */
export const DESTINATION_ADDED = 'destination-added';

export type Preferences = Partial<
  Pick<
    Destination,
    | 'name'
    | 'enabled'
    | 'sendsCheckins'
    | 'sendsNotices'
    | 'sendsVenues'
    | 'sendsDepartures'
    | 'markedSeenByOthers'
    | 'optedInPlaces'
    | 'excludedPlaces'
    | 'template'
    | 'dailyCap'
  >
>;

export function missingOperatorKeys(kind: Kind, settings: object, env: Environment): string[] {
  return kind.operatorKeys?.(settings).filter((name) => !env[name]?.trim()) ?? [];
}

export function requireDestination(store: Store, ownerId: string, id: string): Promise<Destination> {
  return store.require(destinations, ownerId, id, 'destination');
}

export async function changeDestination(
  store: Store,
  ownerId: string,
  id: string,
  change: (destination: Destination) => Destination | undefined,
): Promise<Destination> {
  const destination = await store.update(destinations, ownerId, id, (found) => found && change(found));
  if (!destination) throw new NotFoundError('destination');
  return destination;
}

async function checkPreferences(
  store: Store,
  owner: DestinationOwner,
  kindName: KindName,
  given: Preferences,
  known?: Destination,
): Promise<void> {
  const [ownerId, kind] = [owner.id, KINDS[kindName]];
  if (isGroup(owner)) checkGroupChoices(kindName, given);
  if (given.template) await checkTemplate(ownerId, given.template, 'template');
  if (given.sendsNotices && !kind.events.includes('notice')) {
    throw new InputError('sendsNotices: this kind of destination takes no notices', { field: 'sendsNotices' });
  }
  if (given.sendsDepartures === !kind.events.includes('departure') && !kind.departuresAreOptional) {
    const fixed = `this kind of destination ${given.sendsDepartures ? 'takes no' : 'always takes'} departures`;
    throw new InputError(`sendsDepartures: ${fixed}`, { field: 'sendsDepartures' });
  }
  for (const field of ['optedInPlaces', 'excludedPlaces'] as const) {
    // A list that is sent back may still name a place that has been deleted.
    const listed = new Set(known?.[field]);
    const keys = given[field]?.filter((id) => !listed.has(id)).map((id) => ({ owner: ownerId, id })) ?? [];
    const missing = keys[(await store.read(places, keys)).indexOf(undefined)];
    if (missing) throw new InputError(`${field}: there is no place ${missing.id}`, { field });
  }
}

/** Looks the host up, so call it outside any transaction. */
async function checkSettings(
  platform: Pick<Platform, 'config' | 'guard'>,
  owner: DestinationOwner,
  kind: Kind,
  settings: Secrets['settings'],
): Promise<void> {
  const missing = missingOperatorKeys(kind, settings, platform.config.env);
  if (missing.length > 0) {
    throw new ConflictError(`${kind.title} needs the operator to set ${missing.join(' and ')}.`, { field: 'kind' });
  }
  const host = kind.host?.(settings);
  if (host) await guardOf(platform, owner).check(host.target, host.field);
}

/** Stores a destination whose settings are new, and asks its recipient, if it has one, to confirm. */
async function saveSettings(
  transaction: InTransaction,
  owner: DestinationOwner,
  destination: Destination,
): Promise<void> {
  const { store } = transaction;
  const recipientOf = (one: Destination): string | undefined =>
    KINDS[one.kind].recipient?.(openSecrets(transaction, owner.id, one).settings);
  if (isGroup(owner)) refuseOutsiders(transaction, owner, destination);
  // This comes before the search: it changes the user's count of confirmations, so of two racing requests one reruns.
  await requestConfirmation(transaction, owner, destination);
  const recipient = recipientOf(destination);
  for (const other of recipient ? await store.all(destinations, owner.id) : []) {
    if (other.id !== destination.id && other.kind === destination.kind && recipientOf(other) === recipient) {
      throw new ConflictError(`"${other.name}" already goes to ${recipient}.`, { field: 'to' });
    }
  }
  await store.put(destinations, owner.id, destination.id, destination);
}

function firstStatus(kind: Kind): Destination['status'] {
  if (kind.oauth) return 'connecting';
  return kind.recipient ? 'confirming' : 'ready';
}

async function requireRoomForOne(store: Store, owner: DestinationOwner): Promise<void> {
  if (!isGroup(owner)) return requireRoom(store, owner, { what: 'destinations', table: destinations });
  const cap = Math.min(MOST_GROUP_DESTINATIONS, owner.manager ? capsOf(owner.manager).destinations : 0);
  if ((await store.count(destinations, owner.id)) < cap) return;
  throw new ConflictError(`A group can hold ${cap} destinations. Delete one first.`);
}

export async function createDestination(
  platform: Platform,
  owner: DestinationOwner,
  { kind: kindName, settings, ...preferences }: Preferences & { kind: KindName; settings: Secrets['settings'] },
  sessionId?: string,
): Promise<{ destination: Destination; secret: string | undefined }> {
  const { store } = platform;
  const [kind, id] = [KINDS[kindName], newId()];
  await requireRoomForOne(store, owner);
  await checkPreferences(store, owner, kindName, preferences);
  await checkSettings(platform, owner, kind, settings);
  const secret = kind.newSecret?.();
  const destination = managedByCaller(owner, {
    id,
    kind: kindName,
    name: kind.title,
    createdAt: platform.clock.now(),
    enabled: true,
    sendsCheckins: true,
    sendsNotices: false,
    markedSeenByOthers: false,
    optedInPlaces: [],
    excludedPlaces: [],
    venues: {},
    template: null,
    dailyCap: DEFAULT_DAILY_CAP,
    ...preferences,
    status: firstStatus(kind),
    problem: null,
    account: null,
    sessionId: kind.isBrowser && sessionId,
    sealed: sealSecrets(platform, owner.id, id, { settings, credentials: secret && { secret } }),
  });
  await inTransaction(platform, async (transaction) => {
    await saveSettings(transaction, owner, destination);
    await invalidateShownPlace(transaction.store, owner.id, destination, destination.createdAt);
    await announceChange(transaction, owner, destination, 'added');
  });
  await platform.queue.announce(DESTINATION_ADDED, kindName).catch(() => {});
  return { destination, secret };
}

/** With the private hosts of whoever set it up, who in a group may not be the caller. */
async function clearAsItWas(platform: Platform, ownerId: string, destination: Destination): Promise<void> {
  const owner = await getOwner(platform.store, ownerId, destination);
  if (owner) await clearShownPlace(platform, owner, destination);
}

/** New settings also mend a destination that needs reconnecting, unless only OAuth can. */
export async function editDestination(
  platform: Platform,
  owner: DestinationOwner,
  id: string,
  { settings: given, ...preferences }: Preferences & { settings?: Secrets['settings'] },
): Promise<Destination> {
  const { store, clock } = platform;
  const before = await requireDestination(store, owner.id, id);
  const kind = KINDS[before.kind];
  await checkPreferences(store, owner, before.kind, preferences, before);
  if (!given) {
    return inTransaction(platform, async (transaction) => {
      if (kind.currentPlace) await recheckShownPlaces(transaction, owner.id);
      const found = await requireDestination(transaction.store, owner.id, id);
      const changed = { ...found, ...preferences };
      if (isDeepStrictEqual(changed, found)) return found;
      // Switching on what a leaver set up is taking it over.
      const saved = preferences.enabled && !found.managerId ? managedByCaller(owner, changed) : changed;
      await transaction.store.put(destinations, owner.id, id, saved);
      await announceChange(transaction, owner, saved, 'changed');
      return saved;
    });
  }

  const edited = (found: Destination): Destination => {
    const old = openSecrets(platform, owner.id, found);
    const { settings, hasMoved } = changeSettings(kind, old.settings, given);
    const sealed = sealSecrets(platform, owner.id, id, {
      settings,
      credentials: hasMoved ? undefined : old.credentials,
    });
    const regained = (found.settingsLost || found.status === 'confirming') && {
      settingsLost: undefined,
      problem: null,
    };
    const changed = { ...found, ...preferences, ...regained, sealed, announcedAt: undefined, failing: undefined };
    if (hasMoved) return { ...changed, status: firstStatus(kind), problem: null, account: null, sealedFlow: undefined };
    return found.status === 'reconnect' && !kind.oauth ? { ...changed, status: 'ready', problem: null } : changed;
  };
  const old = openSecrets(platform, owner.id, before).settings;
  const { settings } = changeSettings(kind, old, given);
  await checkSettings(platform, owner, kind, settings);
  const mustClear = kind.currentPlace?.fields.some((field) => old[field] !== settings[field]);
  const saved = await inTransaction(platform, async (transaction) => {
    const destination = managedByCaller(owner, edited(await requireDestination(transaction.store, owner.id, id)));
    await saveSettings(transaction, owner, destination);
    await announceChange(transaction, owner, destination, 'changed');
    // The old and new settings may share topics, so the place is shown anew only after the clearing.
    const showAt = clock.now() + (mustClear ? CLEARING_TIMEOUT_MS : 0);
    await invalidateShownPlace(transaction.store, owner.id, destination, showAt);
    await releaseWaiting(transaction, owner.id, id);
    if (destination.status !== 'reconnect') await clearReconnectNotices(transaction.store, owner.id, id);
    return destination;
  });
  if (before.failing) await retryWaiting(platform, owner.id, id);
  if (mustClear) {
    await clearAsItWas(platform, owner.id, before);
    await invalidateShownPlace(store, owner.id, saved, clock.now());
  }
  return saved;
}

/** The old secret stops working at once. */
export function replaceSecret(
  platform: Platform,
  owner: DestinationOwner,
  id: string,
): Promise<{ destination: Destination; secret: string }> {
  return inTransaction(platform, async (transaction) => {
    const found = await requireDestination(transaction.store, owner.id, id);
    const { newSecret, isServedBySojourn } = KINDS[found.kind];
    const secret = newSecret?.();
    if (!secret) throw new ConflictError('This kind of destination has no secret of its own.');
    const renewed = withCredentials(platform, owner.id, found, { secret });
    // A feed's secret decides who reads it. A webhook's only signs.
    const destination = isServedBySojourn ? managedByCaller(owner, renewed) : renewed;
    await transaction.store.put(destinations, owner.id, id, destination);
    if (isServedBySojourn) await announceChange(transaction, owner, destination, 'changed');
    return { destination, secret };
  });
}

export async function deleteDestination(platform: Platform, owner: DestinationOwner, id: string): Promise<void> {
  const ownerId = owner.id;
  const deleted = await inTransaction(platform, async (transaction) => {
    const { store } = transaction;
    const destination = await requireDestination(store, ownerId, id);
    await store.remove(destinations, ownerId, id);
    await store.remove(shownPlaces, ownerId, id);
    await releaseWaiting(transaction, ownerId, id);
    await clearReconnectNotices(store, ownerId, id);
    await announceChange(transaction, owner, destination, 'deleted');
    return destination;
  });
  await clearAsItWas(platform, ownerId, deleted);
}
