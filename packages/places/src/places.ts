import { isPerson, type Person, type User } from '@sojourn/accounts';
import { makeMemberRules, makeRules, type PlaceList, type Rules } from '@sojourn/core/detection';
import { cellsAround, metresOutside, type Place, type Position } from '@sojourn/core/geo';
import { ConflictError } from '@sojourn/runtime/errors';
import { type Reader, type Store, searchText, type Where } from '@sojourn/store';
import { loadPlaceList } from './group-lists.ts';
import { places } from './tables.ts';

/** A user's places are read whole for the processor. This many corners take about 100 ms. */
const MOST_ACCOUNT_CORNERS = 250_000;
const CORNERS_A_GROUP_PLACE = 25;

export function requirePlace(store: Store, userId: string, placeId: string): Promise<Place> {
  return store.require(places, userId, placeId, 'place');
}

/** What decides a person's visits, apart from their group's places. */
export interface PersonRules {
  groupId: string;
  tagKeys: string[];
  /** Their pauses and their length of history. */
  own: Rules;
}

export function personRules({ person, pauses, historyDays }: Person): PersonRules {
  return { groupId: person.groupId, tagKeys: person.tags.map(searchText), own: makeRules([], pauses, historyDays) };
}

export function withPlaceList({ own, tagKeys }: PersonRules, list: PlaceList): Rules {
  return { ...own, listed: { list, tagKeys } };
}

export async function loadRules(store: Reader, user: User): Promise<Rules> {
  if (isPerson(user)) return withPlaceList(personRules(user), await loadPlaceList(store, user.person.groupId));
  const { id, pauses, historyDays, elsewhere = 'record' } = user;
  return makeMemberRules(await store.all(places, id), pauses, historyDays, elsewhere !== 'record');
}

/** The places of a user or group whose edge is at most `metres` from a position, or that hold it. */
export async function placesAround(
  store: Store,
  ownerId: string,
  position: Position,
  metres: number,
  filter?: Where<'lat' | 'lon' | 'tagKeys' | 'searchText'>,
): Promise<Place[]> {
  const where = { ...filter, cell: { in: cellsAround(position, metres) } };
  const near = await store.values(places, ownerId, { where, orderBy: 'cell' });
  return near.filter((place) => metresOutside(place, position) <= metres);
}

/** A group that may hold very many places passes their number, which can raise the limit. */
export async function requireRoomForCorners(
  store: Store,
  ownerId: string,
  adding: number,
  mostPlaces?: number,
): Promise<void> {
  if (adding <= 0) return;
  const [stored] = await store.totals(places, ownerId, { sum: 'corners' });
  const most = Math.max(MOST_ACCOUNT_CORNERS, (mostPlaces ?? 0) * CORNERS_A_GROUP_PLACE);
  if ((stored?.sum ?? 0) + adding <= most) return;
  const whose = mostPlaces === undefined ? 'An account’s' : 'This group’s';
  throw new ConflictError(
    `${whose} polygons can have ${most.toLocaleString('en')} corners in all. Simplify or delete some.`,
  );
}
