export { LONG_STAY_MS, slotOf } from './habits.ts';
export {
  type Haunt,
  type PastVisits,
  rankVenues,
  SURE,
  searchMetres,
  type UnnamedStay,
  type VenueGuess,
} from './rank.ts';
export { isSameVenue, metresToVenue, nameKey } from './same-venue.ts';
