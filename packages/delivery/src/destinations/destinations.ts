import { requireRoom } from '@sojourn/accounts/users/caps';
import type { User } from '@sojourn/accounts/users/tables';
import { KINDS } from '@sojourn/destinations/kinds';
import type { Kind, KindName } from '@sojourn/destinations/port';
import { checkTemplate } from '@sojourn/destinations/template';
import { places } from '@sojourn/places/tables';
import type { Platform } from '@sojourn/platform/platform';
import { ConflictError, InputError, NotFoundError } from '@sojourn/runtime/errors';
import type { Environment } from '@sojourn/runtime/settings';
import { newId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store/store';
import { releaseWaiting } from '../actions.ts';
import { type Destination, destinations, shownPlaces } from '../tables.ts';
import { requestConfirmation } from './confirmation.ts';
import { openSecrets, type Secrets, sealSecrets, withCredentials } from './connection.ts';
import { changeSettings } from './settings.ts';
import { announceDestination, clearShownPlace, recheckShownPlaces } from './shown-places.ts';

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

export async function requireDestination(store: Store, userId: string, id: string): Promise<Destination> {
  const destination = await store.get(destinations, userId, id);
  if (!destination) throw new NotFoundError('destination');
  return destination;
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
  for (const field of ['optedInPlaces', 'excludedPlaces'] as const) {
    // A list that is sent back may still name a place that has been deleted.
    const listed = new Set(known?.[field]);
    const keys = given[field]?.filter((id) => !listed.has(id)).map((id) => ({ owner: userId, id })) ?? [];
    const missing = keys[(await store.read(places, keys)).indexOf(undefined)];
    if (missing) throw new InputError(`${field}: there is no place ${missing.id}`, { field });
  }
}

async function checkSettings(
  platform: Platform,
  userId: string,
  { id, kind: kindName }: Pick<Destination, 'id' | 'kind'>,
  settings: Secrets['settings'],
): Promise<void> {
  const kind = KINDS[kindName];
  const missing = missingOperatorKeys(kind, settings, platform.config.env);
  if (missing.length > 0) {
    throw new ConflictError(`${kind.title} needs the operator to set ${missing.join(' and ')}.`, { field: 'kind' });
  }
  const host = kind.host?.(settings);
  if (host) await platform.guard.check(host.target, host.field);
  const recipient = kind.recipient?.(settings);
  for (const other of recipient ? await platform.store.all(destinations, userId) : []) {
    if (other.id === id || other.kind !== kindName) continue;
    if (kind.recipient?.(openSecrets(platform, userId, other).settings) !== recipient) continue;
    throw new ConflictError(`"${other.name}" already goes to ${recipient}.`, { field: 'to' });
  }
}

function firstStatus(kind: Kind): Destination['status'] {
  if (kind.oauth) return 'connecting';
  return kind.recipient ? 'confirming' : 'ready';
}

export async function createDestination(
  platform: Platform,
  user: User,
  { kind: kindName, settings, ...preferences }: Preferences & { kind: KindName; settings: Secrets['settings'] },
): Promise<{ destination: Destination; secret: string | undefined }> {
  const { store } = platform;
  const [kind, id] = [KINDS[kindName], newId()];
  await requireRoom(store, user, { what: 'destinations', table: destinations });
  await checkPreferences(store, user.id, kind, preferences);
  await checkSettings(platform, user.id, { id, kind: kindName }, settings);
  const secret = kind.newSecret?.();
  const destination: Destination = {
    id,
    kind: kindName,
    name: kind.title,
    createdAt: Date.now(),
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
    sealed: sealSecrets(platform, user.id, id, { settings, credentials: secret && { secret } }),
  };
  await requestConfirmation(platform, user, destination, () => store.insert(destinations, user.id, id, destination));
  await announceDestination(store, user.id, destination);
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
  const { store } = platform;
  const before = await requireDestination(store, user.id, id);
  const kind = KINDS[before.kind];
  await checkPreferences(store, user.id, kind, preferences, before);
  if (!given) {
    const changed = await changeDestination(store, user.id, id, (found) => ({ ...found, ...preferences }));
    if (kind.currentPlace) await recheckShownPlaces(store, user.id);
    return changed;
  }

  const edited = (found: Destination): Destination => {
    const old = openSecrets(platform, user.id, found);
    const { settings, hasMoved } = changeSettings(kind, old.settings, given);
    const sealed = sealSecrets(platform, user.id, id, {
      settings,
      credentials: hasMoved ? undefined : old.credentials,
    });
    const regained = found.settingsLost && { settingsLost: undefined, problem: null };
    const changed = { ...found, ...preferences, ...regained, sealed, announcedAt: undefined };
    if (hasMoved) return { ...changed, status: firstStatus(kind), problem: null, account: null, sealedFlow: undefined };
    return found.status === 'reconnect' && !kind.oauth ? { ...changed, status: 'ready', problem: null } : changed;
  };
  const draft = edited(before);
  const { settings } = openSecrets(platform, user.id, draft);
  await checkSettings(platform, user.id, draft, settings);
  await requestConfirmation(platform, user, draft, () => changeDestination(store, user.id, id, edited));
  const old = openSecrets(platform, user.id, before).settings;
  if (kind.currentPlace?.fields.some((field) => old[field] !== settings[field])) {
    await clearShownPlace(platform, user.id, before);
  }
  await announceDestination(store, user.id, before);
  await releaseWaiting(platform, user.id, id);
  return requireDestination(store, user.id, id);
}

/** The old secret stops working at once. */
export async function replaceSecret(
  platform: Platform,
  userId: string,
  id: string,
): Promise<{ destination: Destination; secret: string }> {
  const secret = KINDS[(await requireDestination(platform.store, userId, id)).kind].newSecret?.();
  if (!secret) throw new ConflictError('This kind of destination has no secret of its own.');
  const change = (found: Destination): Destination => withCredentials(platform, userId, found, { secret });
  return { destination: await changeDestination(platform.store, userId, id, change), secret };
}

export async function deleteDestination(platform: Platform, userId: string, id: string): Promise<void> {
  const destination = await requireDestination(platform.store, userId, id);
  await platform.store.remove(destinations, userId, id);
  await releaseWaiting(platform, userId, id);
  await clearShownPlace(platform, userId, destination);
  await platform.store.remove(shownPlaces, userId, id);
}
