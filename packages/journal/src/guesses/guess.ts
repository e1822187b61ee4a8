import type { User } from '@sojourn/accounts';
import { isPrivateStay, makeRules } from '@sojourn/core/detection';
import { rankVenues, searchMetres, type UnnamedStay, type VenueGuess } from '@sojourn/core/ranking';
import { places } from '@sojourn/places';
import type { Platform } from '@sojourn/platform';
import { ownVenuesAround } from '@sojourn/venues';

export type GuessContext = Pick<Platform, 'store' | 'database' | 'clock' | 'config' | 'log'>;

export interface GuessOptions {
  /** Lets it ask the search provider, for a user who allows that. It may then take seconds. */
  mayLookUp?: boolean;
  /** The most guesses for each stay. */
  limit?: number;
}

/** For each stay, the venues that it may have been at, likeliest first. The rest of 1 is "none of these". */
export async function guessVenues(
  { store }: GuessContext,
  user: User,
  stays: UnnamedStay[],
  { limit = 5 }: GuessOptions = {},
): Promise<VenueGuess[][]> {
  const rules = makeRules(await store.values(places, user.id, { where: { mode: 'private' } }), []);
  const areas = stays.map((stay) => ({ ...stay, radius: searchMetres(stay) }));
  const own = await ownVenuesAround(store, user.id, areas);
  const candidates = own.map(({ timeZone, swarmId, ...venue }) => ({ ...venue, source: 'own' as const }));
  return stays.map((stay) =>
    rankVenues(stay, candidates)
      .filter((venue) => !isPrivateStay(rules, venue))
      .slice(0, limit),
  );
}
