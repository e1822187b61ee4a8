import { isDeepStrictEqual } from 'node:util';
import type { User } from '@sojourn/accounts';
import { changeUser, requireRoom } from '@sojourn/accounts';
import type { Place } from '@sojourn/core/geo';
import { alignExpectations } from '@sojourn/groups';
import { countCorners, places, requirePlace, requireRoomForCorners } from '@sojourn/places';
import type { InTransaction, Platform } from '@sojourn/platform';
import { inTransaction } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import type { Store } from '@sojourn/store';
import { noteChangedRules } from '@sojourn/tracking';
import { forgetLookUps } from '@sojourn/venues';
import { closeStaleQuestions } from './questions.ts';
import { finishTakeover, scheduleTakeover } from './takeovers/takeovers.ts';

interface Written {
  /** As they now are. */
  places: Place[];
  /** Those that may cover new ground. */
  reshaped: Place[];
  /** The venue that the one place was made from. */
  venueId?: string;
}

type Write = (store: Store, user: User) => Promise<Written>;

/**
 * Wraps every write to a user's places. It rewrites the user's row, which serialises such writes, and their track,
 * which invalidates each processor's cache, so the change applies to the very next fix.
 */
export async function writePlaces(transaction: InTransaction, userId: string, write: Write): Promise<Written> {
  const user = await changeUser(transaction.store, userId, (same) => same);
  const written = await write(transaction.store, user);
  await noteChangedRules(transaction, userId);
  await closeStaleQuestions(transaction, user);
  await alignExpectations(transaction, { userId });
  if (written.reshaped.some(({ mode }) => mode === 'private')) await forgetLookUps(transaction.store, userId);
  return written;
}

/** Commits `writePlaces`. Then the places take over their past. */
export async function changePlaces(platform: Platform, userId: string, write: Write): Promise<Place[]> {
  const { written, takeover } = await inTransaction(platform, async (transaction) => {
    const { places: written, reshaped, venueId } = await writePlaces(transaction, userId, write);
    return { written, takeover: await scheduleTakeover(transaction, userId, reshaped, venueId) };
  });
  // The places are saved, so a failure here must not make the caller add them again.
  if (takeover) {
    await finishTakeover(platform, userId, takeover).catch((err) =>
      platform.log.warn({ err, userId }, 'Maintenance will finish taking over past stays'),
    );
  }
  return written;
}

export async function insertPlaces(store: Store, user: User, added: Place[]): Promise<Written> {
  await requireRoom(store, user, { what: 'places', table: places, adding: added.length });
  await requireRoomForCorners(store, user.id, countCorners(added));
  for (const place of added) await store.put(places, user.id, place.id, place);
  return { places: added, reshaped: added };
}

export async function addPlaces(platform: Platform, { id }: User, added: Place[]): Promise<void> {
  await changePlaces(platform, id, (store, user) => insertPlaces(store, user, added));
}

/** Places count as duplicates if they have the same name and lie within about a metre. */
function identityOf({ name, lat, lon }: Place): string {
  return `${lat.toFixed(5)} ${lon.toFixed(5)} ${name.toLowerCase()}`;
}

/** Adds the places that the user does not have yet, and returns them. */
export function addNewPlaces(platform: Platform, { id }: User, offered: Place[]): Promise<Place[]> {
  return changePlaces(platform, id, async (store, user) => {
    const known = new Set((await store.all(places, id)).filter(({ shared }) => !shared).map(identityOf));
    return insertPlaces(
      store,
      user,
      offered.filter((place) => known.size < known.add(identityOf(place)).size),
    );
  });
}

/** Becoming private, or ceasing to be, counts too. */
function isReshaped(before: Place | undefined, after: Place): boolean {
  const groundOf = ({ lat, lon, radius, polygon, mode }: Place): unknown => [
    lat,
    lon,
    radius,
    polygon,
    mode === 'private',
  ];
  return !before || !isDeepStrictEqual(groundOf(before), groundOf(after));
}

/** A copy of a group's place is the user's agreement to it. Only what their own destinations do there is theirs to set. */
function editedCopy(copy: Place, wanted: Place | null): Place {
  const termsOf = ({ name, dwell, cooldown, hours, timeZone }: Place): unknown => [
    name,
    dwell,
    cooldown,
    hours,
    timeZone,
  ];
  if (wanted && !isReshaped(copy, wanted) && isDeepStrictEqual(termsOf(copy), termsOf(wanted))) {
    return { ...wanted, shared: copy.shared };
  }
  throw new ConflictError(
    `"${copy.name}" belongs to a group. You can set its message and tags, and any mode but private. To be rid of it, stop sharing it on the group’s page.`,
  );
}

/** Changes places, or deletes those for which `change` gives null. Where one is missing or refused, none changes. */
export async function editPlaces(
  platform: Platform,
  userId: string,
  ids: string[],
  change: (place: Place) => Place | null,
): Promise<Place[]> {
  const distinct = [...new Set(ids)];
  return changePlaces(platform, userId, async (store) => {
    const found = await allFinished(distinct.map((id) => requirePlace(store, userId, id)));
    const changed = await mapInSlices(userId, found, (place) =>
      place.shared ? editedCopy(place, change(place)) : change(place),
    );
    const kept = changed.filter((place) => place !== null);
    await requireRoomForCorners(store, userId, countCorners(kept) - countCorners(found));
    for (const [i, { id }] of found.entries())
      await store.write(places, { owner: userId, id, expect: 'any', value: changed[i] ?? null });
    const reshaped = changed.filter((place, i): place is Place => place !== null && isReshaped(found[i], place));
    return { places: kept, reshaped };
  });
}
