import type { ReactNode } from 'react';
import { queryClient } from '../../../api/query-client.ts';
import { Notice } from '../../../ui/notice.tsx';
import type { Place } from '../modes.ts';
import { placesQuery } from '../queries.ts';
import { uncovers, type Zone } from './uncovers.ts';

/** What a form is about to do to some places. `edit` gives null for a deletion. */
export interface PlaceEdit {
  places: Place[];
  edit: (place: Place) => Zone | null;
}

function uncovered({ places, edit }: PlaceEdit): Place[] {
  return places.filter((place) => uncovers(place, edit(place)));
}

export function UncoverWarning(props: PlaceEdit): ReactNode {
  if (uncovered(props).length === 0) return null;
  return (
    <Notice tone="warning" title="Older positions will show again">
      Wherever no private place is left, any positions kept from before come back, and new ones are not hidden.
    </Notice>
  );
}

/**
 * Stops an edit that needs the warning and did not show it, as a place has changed elsewhere. Reading the places again
 * brings the warning up, so the next try goes through.
 */
export async function requireWarning({ places, edit }: PlaceEdit): Promise<void> {
  if (uncovered({ places, edit }).length > 0) return;
  const ids = new Set(places.map(({ id }) => id));
  const current = (await queryClient.fetchQuery(placesQuery)).filter(({ id }) => ids.has(id));
  const [changed] = uncovered({ places: current, edit });
  if (changed)
    throw new Error(`${changed.name} was changed elsewhere, and is private. Read the warning, then try again.`);
}
