import type { Place, PlaceDraft } from '@sojourn/core/geo';
import { checkTemplate } from '@sojourn/destinations/template';
import { newPlaceFields } from '@sojourn/places';
import { buildPlace } from '@sojourn/places/build-place';
import { InputError } from '@sojourn/runtime/errors';
import { isSliceOver, nextSlice } from '@sojourn/runtime/time-slices';
import { newId } from '@sojourn/runtime/tokens';
import { type Contents, noteSkip, nothingUsable } from './contents.ts';
import type { Skipped } from './tables.ts';

export interface CheckedPlaces {
  places: Place[];
  skipped: Skipped[];
}

function placeOf({ radius, ...draft }: PlaceDraft): Place {
  const { data, error } = newPlaceFields.safeParse(draft.polygon ? draft : { ...draft, radius });
  if (data) return buildPlace(newId(), data);
  throw new InputError(`${error.issues[0]?.path[0]?.toString()}: ${error.issues[0]?.message}`);
}

/** Holds a file's places to the same rules as those made by hand. One that breaks a rule is skipped. */
export async function checkPlaces(userId: string, name: string, { drafts, skipped }: Contents): Promise<CheckedPlaces> {
  const checked: CheckedPlaces = { places: [], skipped: structuredClone(skipped) };
  for (const draft of drafts) {
    if (isSliceOver()) await nextSlice(userId);
    try {
      if (draft.message) await checkTemplate(userId, draft.message, 'message');
      checked.places.push(placeOf(draft));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      noteSkip(checked.skipped, { what: 'places', reason: error.message, first: JSON.stringify(draft.name) });
    }
  }
  if (checked.places.length === 0) throw new InputError(nothingUsable(name, 'places', checked.skipped));
  return checked;
}
