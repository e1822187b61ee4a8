import type { User } from '@sojourn/accounts';
import type { Position } from '@sojourn/core/geo';
import { type OwnVenue, ownVenues, type VenueDraft } from '@sojourn/venues';
import type { GuessContext } from './guess.ts';

/** One of the guesses, or a name that the user typed. */
export type VenueChoice = { id: string } | { name: string; category?: string };

/** What a choice made at `position` stands for. It stores nothing: pass a draft, which has a `key`, to `keepVenue`. */
export async function chooseVenue(
  { store }: GuessContext,
  user: User,
  { lat, lon }: Position,
  choice: VenueChoice,
): Promise<VenueDraft | OwnVenue> {
  if ('id' in choice) return store.require(ownVenues, user.id, choice.id, 'venue');
  return { key: `typed/${choice.name}/${lat},${lon}`, name: choice.name, category: choice.category, lat, lon };
}
