import { useQuery } from '@tanstack/react-query';
import { checkinDestinationsQuery } from '../places/queries.ts';
import { listOf } from './words.ts';

/** The destinations that a check-in at a venue would go to, by name: '' for none, and undefined until that is known. */
export function useVenueAudience(): string | undefined {
  const destinations = useQuery(checkinDestinationsQuery).data;
  const told = destinations?.filter(({ enabled, sendsVenues }) => enabled && sendsVenues);
  return told && listOf(told.map(({ name }) => name));
}

export function audienceWords(audience: string | undefined): string {
  if (audience === undefined) return 'It goes to any destination that gets venues.';
  return audience ? `It goes to ${audience}.` : 'It stays in Sojourn.';
}
