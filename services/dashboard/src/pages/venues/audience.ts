import { useQuery } from '@tanstack/react-query';
import { kindsQuery } from '../destinations/queries.ts';
import { nowQuery } from '../now/queries.ts';
import { type Destination, receivesPlace } from '../places/audience.tsx';
import { announces } from '../places/modes.ts';
import { checkinDestinationsQuery, placesQuery } from '../places/queries.ts';
import { listOf, type Stay } from './words.ts';

interface Checkin {
  /** Without it, the check-in is at a venue. */
  placeId?: string;
  /** Only calendars and webhooks hear of a visit that has ended. */
  isOver?: boolean;
  /** A yes to an earlier question reaches those even during a pause. */
  isAsked?: boolean;
  /** Nothing from a pause is sent. */
  wasPaused?: boolean;
}

/** The destinations that a check-in would go to, by name: '' for none, and undefined until that is known. */
export function useAudience({ placeId, isOver, isAsked, wasPaused }: Checkin): string | undefined {
  const destinations = useQuery(checkinDestinationsQuery).data;
  const kinds = useQuery(kindsQuery).data?.items;
  const pause = useQuery({ ...nowQuery, refetchInterval: false }).data?.pause;
  const place = useQuery({ ...placesQuery, refetchOnMount: false }).data?.find(({ id }) => id === placeId);
  if (!destinations || !kinds || pause === undefined) return undefined;
  if (wasPaused || (pause && !isAsked) || (place && !announces(place))) return '';
  function nameIfTold(destination: Destination): string | [] {
    const { name, enabled, sendsVenues } = destination;
    const kind = kinds?.find((each) => each.kind === destination.kind);
    const isOn = enabled && (placeId ? receivesPlace(destination, placeId) : sendsVenues);
    if (!isOn || ((isOver || pause) && !kind?.carriesTime)) return [];
    return kind?.venues === 'required' && !placeId ? `${name} (if the venue is matched there)` : name;
  }
  return listOf(destinations.flatMap(nameIfTold));
}

export function useStayAudience({ leftAt, paused }: Stay): string | undefined {
  return useAudience({ isOver: leftAt !== null, wasPaused: paused });
}

export function audienceWords(audience: string | undefined): string {
  if (audience === undefined) return 'It may go to your destinations.';
  return audience ? `Checking in sends it to ${audience}.` : 'It stays in Sojourn.';
}
