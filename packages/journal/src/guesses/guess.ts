import type { User } from '@sojourn/accounts';
import { rankVenues, searchMetres, type UnnamedStay, type VenueGuess } from '@sojourn/core/ranking';
import { timeZoneOf } from '@sojourn/places/build-place';
import { chunksOf } from '@sojourn/runtime/collections';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { searchText } from '@sojourn/store';
import { type LookUpContext, lookUpAround } from '@sojourn/venues';
import { venuesIn } from './candidates.ts';
import { hauntsAround, pastVisits } from './past.ts';
import { privacyTest, readPrivatePlaces } from './privacy.ts';

/** How far away a venue can be found by its name, and chosen. */
export const CHOICE_METRES = 500;
const STAYS_AT_ONCE = 50;
const MOST_LOOK_UPS_AT_ONCE = 3;

export interface GuessOptions {
  /** Lets it ask the search provider about the first few stays, for a user who allows that. It may then take seconds. */
  mayLookUp?: boolean;
  /** The most guesses for each stay. */
  limit?: number;
  /** Gives only the venues whose name holds this, and looks further for them. */
  search?: string;
}

async function guessSome(
  context: LookUpContext,
  user: User,
  stays: UnnamedStay[],
  { limit = 5, search }: GuessOptions,
): Promise<VenueGuess[][]> {
  const { store } = context;
  const circles = stays.map((stay) => ({ ...stay, radius: search ? CHOICE_METRES : searchMetres(stay) }));
  const [isHidden, haunts, known] = await Promise.all([
    privacyTest(store, user.id),
    hauntsAround(store, user.id, circles),
    venuesIn(context, user, circles),
  ]);
  const own = known.flat().flatMap(({ sources }) => sources.filter(({ source }) => source === 'own'));
  const past = await pastVisits(
    store,
    user.id,
    own.map(({ id }) => id),
  );
  const isWanted = ({ name }: VenueGuess): boolean => !search || searchText(name).includes(searchText(search));
  return mapInSlices(user.id, stays, (stay, at) => {
    const venues = known[at] ?? [];
    if (venues.length === 0 || isHidden(stay)) return [];
    const candidates = venues.map(({ venue, sources }) => ({
      ...venue,
      past: sources.flatMap(({ id }) => past.get(id) ?? []),
    }));
    // Hidden venues go only after the ranking, or their neighbours would look surer than they are.
    const ranked = rankVenues(stay, timeZoneOf(stay), candidates, haunts);
    return ranked.filter((guess) => isWanted(guess) && !isHidden(guess)).slice(0, limit);
  });
}

/** For each stay, the venues that it may have been at, likeliest first. The rest of 1 is "none of these". */
export async function guessVenues(
  context: LookUpContext,
  user: User,
  stays: UnnamedStay[],
  options: GuessOptions = {},
): Promise<VenueGuess[][]> {
  const toLookUp = options.mayLookUp ? stays.slice(0, MOST_LOOK_UPS_AT_ONCE) : [];
  await Promise.all(toLookUp.map((stay) => lookUpAround(context, user, stay, readPrivatePlaces)));
  const guesses: VenueGuess[][] = [];
  for (const some of chunksOf(stays, STAYS_AT_ONCE)) guesses.push(...(await guessSome(context, user, some, options)));
  return guesses;
}
