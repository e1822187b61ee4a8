import type { Position } from '@sojourn/core/geo';
import type { Tone } from '../../map/types.ts';
import { titleOf } from '../venues/words.ts';
import type { Item, Visit } from './queries.ts';
import type { Found } from './search.ts';
import { toneOf } from './visit-words.ts';

/** What the map and the summary need of a visit or a stay. */
export interface Stop extends Position {
  id: string;
  /** Shared by the visits to one place or venue. */
  spotId: string;
  name: string;
  tone: Tone;
  timeZone: string;
  town: string | null;
  country: string | null;
  credit?: string | null;
}

function stopOfVisit(visit: Visit): Stop {
  return { ...visit.place, id: visit.id, spotId: visit.place.id, tone: toneOf(visit) };
}

export function stopsOf(items: (Item | Found)[]): Stop[] {
  return items.flatMap((item): Stop | [] => {
    if (item.kind === 'visit') return stopOfVisit(item.visit);
    if (item.kind !== 'stay') return [];
    const { stay } = item;
    return { ...stay, spotId: stay.id, name: titleOf(stay), tone: 'grey', credit: stay.venues[0]?.credit };
  });
}

/** The zone that all the stops share, if they do. */
export function zoneOf(stops: Stop[]): string | undefined {
  return stops.every(({ timeZone }) => timeZone === stops[0]?.timeZone) ? stops[0]?.timeZone : undefined;
}
