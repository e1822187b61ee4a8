import type { Position } from '@sojourn/core/geo';
import { type Delivery, deliveries, namesHiddenVenue } from '@sojourn/delivery';
import { type VisitRecord, visits } from '@sojourn/journal';
import type { AnyTable } from '@sojourn/store';
import { type PrivacyMask, type StoredStay, stays } from '@sojourn/tracking';
import { ownVenues } from '@sojourn/venues';

/** The stays that an import replaced are held only for undoing it, and may be hidden. */
function withoutReplaced<Row extends Pick<StoredStay, 'replaced'>>({ replaced, ...row }: Row): Omit<Row, 'replaced'> {
  return row;
}

function shownVisit(mask: PrivacyMask, visit: VisitRecord): unknown {
  if (mask.hidesVisit(visit)) return undefined;
  const spot = visit.spot && !mask.hidesStay(visit.spot) ? visit.spot : undefined;
  return { ...withoutReplaced(visit), spot, guesses: visit.guesses?.filter((venue) => !mask.hidesStay(venue)) };
}

/** `PrivacyMask.row`, for the tables that the mask cannot know as well. Undefined for a row that must not show. */
export function shownRow(mask: PrivacyMask, table: AnyTable, value: unknown): unknown {
  if (table === visits) return shownVisit(mask, value as VisitRecord);
  if (table === deliveries) return namesHiddenVenue(mask, value as Delivery) ? undefined : value;
  if (table === ownVenues) return mask.hidesStay(value as Position) ? undefined : value;
  return mask.row(table, table === stays ? withoutReplaced(value as StoredStay) : value);
}
