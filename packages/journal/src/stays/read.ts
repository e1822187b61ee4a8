import type { User } from '@sojourn/accounts';
import { isPrivateStay, mergeStay, openStays, type Rules, type Stay } from '@sojourn/core/detection';
import { MINUTE, type TimeRange } from '@sojourn/core/time';
import { loadRules } from '@sojourn/places';
import type { StoreAndClock } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import { searchText, sortableTime } from '@sojourn/store';
import { getTrack, PrivacyMask, stayRetention, stays, type Track } from '@sojourn/tracking';
import { localityOf, localityWords } from '@sojourn/venues/towns';
import { searchTerms } from '../search.ts';
import { isCovered } from './covered.ts';
import { isStayKept, storedDuring } from './record.ts';

/** A stay as its user sees it. Its id is the time of its start. While it is under way, `to` is the present. */
export interface VisibleStay extends Stay {
  id: string;
  isUnderWay: boolean;
  importId?: string;
}

/** Well inside the shortest stay. */
const START_MOVES_MS = 2 * MINUTE;
const ROWS_AT_ONCE = 500;

function visible({ from, to, lat, lon, importId }: Stay & { importId?: string }, isUnderWay = false): VisibleStay {
  return { id: sortableTime(from), from, to, lat, lon, importId, isUnderWay };
}

/** The stays that the track still holds, as they will be stored. The last may be under way. */
export async function unstoredStays(
  { store, clock }: StoreAndClock,
  user: User,
  track: Track,
  rules: Rules,
): Promise<VisibleStay[]> {
  const now = clock.now();
  const { ended, underWay } = openStays(track.state, rules, now);
  const kept = ended.filter((stay) => isStayKept(user, track, stay) && stayRetention(user, stay.to).expiresAt > now);
  return store.transaction(async (transaction) => {
    const found: VisibleStay[] = [];
    for (const stay of underWay ? [...kept, underWay] : kept) {
      if (await isCovered(transaction, user.id, stay)) continue;
      const stored = (await storedDuring(transaction, user.id, stay)).filter(({ expiresAt }) => expiresAt > now);
      // It may take the position of a stored stay, which can be nearer to a private place.
      const merged = mergeStay(stored, stay).stay;
      if (!isPrivateStay(rules, merged)) found.push(visible(merged, stay === underWay));
    }
    return found;
  });
}

/** A stay has no name, so a search finds it by its town and country. */
interface StayFilter extends Partial<TimeRange> {
  town?: string;
  country?: string;
  search?: string;
  /** For what no query can tell. */
  test?: (stay: Stay) => boolean;
}

/** For a stay that the database does not hold yet. */
function matches(stay: Stay, { from = -Infinity, to = Infinity, town, country, search }: StayFilter): boolean {
  return (
    stay.to >= from &&
    stay.from < to &&
    (town === undefined || town === localityOf(stay).town) &&
    (country === undefined || country === localityOf(stay).country) &&
    searchTerms(search).every((term) => searchText(localityWords(stay)).includes(term))
  );
}

/**
 * The stays that began before `to` and last to `from` or later, the latest first, with the one under way. None is in or
 * beside a private place.
 */
export async function visibleStays(
  context: StoreAndClock,
  user: User,
  filter: StayFilter = {},
  { limit = Infinity, earliestFirst = false } = {},
): Promise<VisibleStay[]> {
  const { store, clock } = context;
  const { from, to, town, country, search, test = () => true } = filter;
  // The track is read first, or a stay that is being stored could be missed.
  const [track, rules, mask] = await Promise.all([
    getTrack(store, user.id),
    loadRules(store, user),
    PrivacyMask.load(store, user),
  ]);
  const unstored = track ? await unstoredStays(context, user, track, rules) : [];
  const found = unstored.filter((stay) => matches(stay, filter) && test(stay));
  const and = searchTerms(search).map((contains) => ({ searchText: { contains } }));
  const wanted = found.length + limit;
  const isShown = (stay: Stay): boolean =>
    !mask.hidesStay(stay) && test(stay) && !unstored.some((other) => other.from <= stay.from && other.to >= stay.to);
  for await (const rows of store.pages(stays, user.id, {
    where: { from: { lt: to }, to: { gte: from }, expiresAt: { gt: clock.now() }, town, country, and },
    orderBy: 'from',
    descending: !earliestFirst,
    limit: Math.min(limit + 20, ROWS_AT_ONCE),
  })) {
    found.push(...rows.flatMap(({ value }) => (isShown(value) ? visible(value) : [])));
    if (found.length >= wanted) break;
  }
  return found.sort((a, b) => (earliestFirst ? a.from - b.from : b.from - a.from)).slice(0, limit);
}

/** A moment within the stay that has, or had, this id. */
export function momentOfStay(id: string): number | undefined {
  return /^\d{15}$/.test(id) ? Number(id) + START_MOVES_MS : undefined;
}

/** Also finds the stay under way, and one whose start late fixes have moved since its id was given out. */
export async function requireStay(context: StoreAndClock, user: User, id: string): Promise<VisibleStay> {
  const within = momentOfStay(id);
  if (within === undefined) throw new NotFoundError('stay');
  // A file's stays can be shorter than any other, and lie inside one another.
  const found = await visibleStays(context, user, { from: Number(id), to: within });
  const stay = found.find((one) => one.id === id) ?? found.find(({ importId, to }) => !importId && to >= within);
  if (!stay) throw new NotFoundError('stay');
  return stay;
}
