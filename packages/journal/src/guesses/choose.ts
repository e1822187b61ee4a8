import type { User } from '@sojourn/accounts';
import { isUsablePosition, type Position, type Venue } from '@sojourn/core/geo';
import { isSameVenue, nameKey } from '@sojourn/core/ranking';
import type { StoreAndClock } from '@sojourn/platform';
import { InputError, NotFoundError } from '@sojourn/runtime/errors';
import { type OwnVenue, ownVenues, type VenueDraft } from '@sojourn/venues';
import { type KnownVenue, keyOfListed, venuesIn } from './candidates.ts';
import { CHOICE_METRES } from './guess.ts';
import { privacyTest } from './privacy.ts';

/** One of the guesses, or a name that the user typed. */
export type VenueChoice = { id: string } | { name: string; category?: string };

/** What a choice made at `position` stands for. It stores nothing: pass a draft, which has a `key`, to `keepVenue`. */
export async function chooseVenue(
  context: StoreAndClock,
  user: User,
  { lat, lon }: Position,
  choice: VenueChoice,
): Promise<VenueDraft | OwnVenue> {
  const { store } = context;
  const isHidden = await privacyTest(store, user.id);

  async function find(isChosen: (source: Venue) => boolean): Promise<VenueDraft | OwnVenue | undefined> {
    const [known = []] = await venuesIn(context, user, [{ lat, lon, radius: CHOICE_METRES }]);
    const isMatch = ({ venue, sources }: KnownVenue): boolean => !isHidden(venue) && sources.some(isChosen);
    const venue = known.find(isMatch)?.venue;
    if (!venue || venue.source === 'own') return venue && store.get(ownVenues, user.id, venue.id);
    const { name, category, credit } = venue;
    return { key: keyOfListed(venue), name, lat: venue.lat, lon: venue.lon, category, credit };
  }

  if ('id' in choice) {
    const chosen = (await store.get(ownVenues, user.id, choice.id)) ?? (await find(({ id }) => id === choice.id));
    if (!chosen || isHidden(chosen)) throw new NotFoundError('venue');
    // Destinations would be told that the person is at 0,0.
    if (isUsablePosition({ lat, lon }) && !isUsablePosition(chosen))
      throw new InputError('venue: was imported with no position. Give its name instead', { field: 'venue' });
    return chosen;
  }
  const { name, category } = choice;
  const key = `typed/${nameKey(name)}/${lat.toFixed(4)},${lon.toFixed(4)}`;
  const typed: Venue = { id: key, name, lat, lon, source: 'own' };
  return (await find((source) => isSameVenue(source, typed))) ?? { key, name, category, lat, lon };
}
