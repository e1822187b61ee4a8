import { guardFor, requireRoom, type User } from '@sojourn/accounts';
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
import { clearReconnectNotices } from '../notices.ts';
import { type Destination, destinations, shownPlaces } from '../tables.ts';
import { requestConfirmation } from './confirmation.ts';
import { openSecrets, type Secrets, sealSecrets, withCredentials } from './connection.ts';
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

export function requireDestination(store: Store, userId: string, id: string): Promise<Destination> {
  return store.require(destinations, userId, id, 'destination');
}

export async function changeDestination(
  store: Store,
  userId: string,
  id: string,
  change: (destination: Destination) => Destination | undefined,
): Promise<Destination> {
  const destination = await store.update(destinations, userId, id, (found) => found && change(found));
  if (!destination) throw new NotFoundError('destination');
  return destination;
}

async function checkPreferences(
  store: Store,
  userId: string,
  kind: Kind,
  given: Preferences,
  known?: Destination,
): Promise<void> {
  if (given.template) await checkTemplate(userId, given.template, 'template');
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
    const keys = given[field]?.filter((id) => !listed.has(id)).map((id) => ({ owner: userId, id })) ?? [];
    const missing = keys[(await store.read(places, keys)).indexOf(undefined)];
    if (missing) throw new InputError(`${field}: there is no place ${missing.id}`, { field });
  }
}

/** Looks the host up, so call it outside any transaction. */
async function checkSettings(
  platform: Pick<Platform, 'config' | 'guard'>,
  user: User,
  kind: Kind,
  settings: Secrets['settings'],
): Promise<void> {
  const missing = missingOperatorKeys(kind, settings, platform.config.env);
  if (missing.length > 0) {
    throw new ConflictError(`${kind.title} needs the operator to set ${missing.join(' and ')}.`, { field: 'kind' });
  }
  const host = kind.host?.(settings);
  if (host) await guardFor(platform, user).check(host.target, host.field);
}

/** Stores a destination whose settings are new, and asks its recipient, if it has one, to confirm. */
async function saveSettings(transaction: InTransaction, user: User, destination: Destination): Promise<void> {
  const { store } = transaction;
  const recipientOf = (one: Destination): string | undefined =>
    KINDS[one.kind].recipient?.(openSecrets(transaction, user.id, one).settings);
  // This comes before the search: it changes the user's count of confirmations, so of two racing requests one reruns.
  await requestConfirmation(transaction, user, destination);
  const recipient = recipientOf(destination);
  for (const other of recipient ? await store.all(destinations, user.id) : []) {
    if (other.id !== destination.id && other.kind === destination.kind && recipientOf(other) === recipient) {
      throw new ConflictError(`"${other.name}" already goes to ${recipient}.`, { field: 'to' });
    }
  }
  await store.put(destinations, user.id, destination.id, destination);
}

function firstStatus(kind: Kind): Destination['status'] {
  if (kind.oauth) return 'connecting';
  return kind.recipient ? 'confirming' : 'ready';
}

export async function createDestination(
  platform: Platform,
  user: User,
  { kind: kindName, settings, ...preferences }: Preferences & { kind: KindName; settings: Secrets['settings'] },
  sessionId?: string,
): Promise<{ destination: Destination; secret: string | undefined }> {
  const { store } = platform;
  const [kind, id] = [KINDS[kindName], newId()];
  await requireRoom(store, user, { what: 'destinations', table: destinations });
  await checkPreferences(store, user.id, kind, preferences);
  await checkSettings(platform, user, kind, settings);
  const secret = kind.newSecret?.();
  const destination: Destination = {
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
    sealed: sealSecrets(platform, user.id, id, { settings, credentials: secret && { secret } }),
  };
  await inTransaction(platform, async (transaction) => {
    await saveSettings(transaction, user, destination);
    await invalidateShownPlace(transaction.store, user.id, destination, destination.createdAt);
  });
  await platform.queue.announce(DESTINATION_ADDED, kindName).catch(() => {});
  return { destination, secret };
}

/** New settings also mend a destination that needs reconnecting, unless only OAuth can. */
export async function editDestination(
  platform: Platform,
  user: User,
  id: string,
  { settings: given, ...preferences }: Preferences & { settings?: Secrets['settings'] },
): Promise<Destination> {
  const { store, clock } = platform;
  const before = await requireDestination(store, user.id, id);
  const kind = KINDS[before.kind];
  await checkPreferences(store, user.id, kind, preferences, before);
  if (!given) {
    return inTransaction(platform, async (transaction) => {
      if (kind.currentPlace) await recheckShownPlaces(transaction, user.id);
      return changeDestination(transaction.store, user.id, id, (found) => ({ ...found, ...preferences }));
    });
  }

  const edited = (found: Destination): Destination => {
    const old = openSecrets(platform, user.id, found);
    const { settings, hasMoved } = changeSettings(kind, old.settings, given);
    const sealed = sealSecrets(platform, user.id, id, {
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
  const old = openSecrets(platform, user.id, before).settings;
  const { settings } = changeSettings(kind, old, given);
  await checkSettings(platform, user, kind, settings);
  const mustClear = kind.currentPlace?.fields.some((field) => old[field] !== settings[field]);
  const saved = await inTransaction(platform, async (transaction) => {
    const destination = edited(await requireDestination(transaction.store, user.id, id));
    await saveSettings(transaction, user, destination);
    // The old and new settings may share topics, so the place is shown anew only after the clearing.
    const showAt = clock.now() + (mustClear ? CLEARING_TIMEOUT_MS : 0);
    await invalidateShownPlace(transaction.store, user.id, destination, showAt);
    await releaseWaiting(transaction, user.id, id);
    if (destination.status !== 'reconnect') await clearReconnectNotices(transaction.store, user.id, id);
    return destination;
  });
  if (before.failing) await retryWaiting(platform, user.id, id);
  if (mustClear) {
    await clearShownPlace(platform, user, before);
    await invalidateShownPlace(store, user.id, saved, clock.now());
  }
  return saved;
}

/** The old secret stops working at once. */
export async function replaceSecret(
  platform: Pick<Platform, 'store' | 'vault'>,
  userId: string,
  id: string,
): Promise<{ destination: Destination; secret: string }> {
  const secret = KINDS[(await requireDestination(platform.store, userId, id)).kind].newSecret?.();
  if (!secret) throw new ConflictError('This kind of destination has no secret of its own.');
  const change = (found: Destination): Destination => withCredentials(platform, userId, found, { secret });
  return { destination: await changeDestination(platform.store, userId, id, change), secret };
}

export async function deleteDestination(platform: Platform, user: User, id: string): Promise<void> {
  const userId = user.id;
  const deleted = await inTransaction(platform, async (transaction) => {
    const { store } = transaction;
    const destination = await requireDestination(store, userId, id);
    await store.remove(destinations, userId, id);
    await store.remove(shownPlaces, userId, id);
    await releaseWaiting(transaction, userId, id);
    await clearReconnectNotices(store, userId, id);
    return destination;
  });
  await clearShownPlace(platform, user, deleted);
}
