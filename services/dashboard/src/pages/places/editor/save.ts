import { useRef } from 'react';
import { changedFields } from '../../../api/changes.ts';
import { ApiError, api, body } from '../../../api/client.ts';
import { DESTINATIONS_KEY, PLACES_KEY, VISITS_KEY } from '../../../api/keys.ts';
import { type Action, useAction } from '../../../ui/action.ts';
import type { Fields } from '../../../ui/form.tsx';
import { setReceivesPlaces } from '../audience.tsx';
import { announces } from '../modes.ts';
import { eraseIfAsked } from '../privacy/earlier-visits.tsx';
import { type PlaceEdit, requireWarning } from '../privacy/uncovering.tsx';
import { type Draft, type Editing, rulesOf } from './draft.ts';

type PlaceFields = ReturnType<typeof rulesOf> & { name: string; message: string | null; tags: string[] };

function fieldsOf(draft: Draft): PlaceFields {
  return { ...rulesOf(draft), name: draft.name, message: draft.message.trim() || null, tags: draft.tags };
}

export function requireShape({ shape }: Draft): void {
  if (!shape) throw new ApiError(400, { message: 'Choose where it is: search, or click the map.' });
}

/** For a new place, every field. */
export function changesOf({ draft, base, saved }: Editing): Partial<PlaceFields> {
  const fields = fieldsOf(draft);
  const changes = saved ? changedFields(fieldsOf(base), fields) : fields;
  // Half a position could combine with a move made elsewhere, into a spot that nobody chose.
  return 'lat' in changes || 'lon' in changes ? { ...changes, lat: fields.lat, lon: fields.lon } : changes;
}

/** What saving would do to the place, whatever it is by then. */
export function placeEditOf(editing: Editing): PlaceEdit {
  const { mode, lat, lon, radius, polygon } = changesOf(editing);
  return {
    places: editing.saved ? [editing.saved] : [],
    edit: (place) => ({
      mode: mode ?? place.mode,
      lat: lat ?? place.lat,
      lon: lon ?? place.lon,
      radius: radius ?? place.radius,
      polygon: polygon ?? (radius === undefined ? place.polygon : undefined),
    }),
  };
}

/**
 * Switches destinations off, saves the place, and then switches destinations on. If that stops part of the way, no
 * destination gets a check-in that the user meant to keep from it.
 */
export function useSave(editing: Editing, onDone: () => void): Action<Fields, void> {
  const { draft, saved } = editing;
  // Remembered, so that a retry does not add the place twice.
  const savedId = useRef(saved?.id);

  async function switchAll(placeId: string, isOn: boolean): Promise<void> {
    const ids = Object.keys(draft.destinationSwitches).filter((id) => draft.destinationSwitches[id] === isOn);
    await Promise.all(ids.map((id) => setReceivesPlaces(id, [placeId], isOn)));
  }

  async function save(form: Fields): Promise<void> {
    requireShape(draft);
    if (saved) await requireWarning(placeEditOf(editing));
    const [fields, changes] = [fieldsOf(draft), changesOf(editing)];
    // A new place starts in `log` mode if it must first be excluded from some destination.
    const startsAsLog = announces(draft) && Object.values(draft.destinationSwitches).includes(false);
    const needsChange = savedId.current === undefined ? startsAsLog : Object.keys(changes).length > 0;
    savedId.current ??= (
      await body(api.POST('/api/v1/places', { body: startsAsLog ? { ...fields, mode: 'log' } : fields }))
    ).id;
    const id = savedId.current;
    await switchAll(id, false);
    if (needsChange) await body(api.PATCH('/api/v1/places/{id}', { params: { path: { id } }, body: changes }));
    // The switches are hidden for a place that tells nobody.
    if (announces(draft)) await switchAll(id, true);
    await eraseIfAsked([id], form);
  }

  const says = `${saved ? 'Saved' : 'Added'} ${draft.name.trim()}.`;
  return useAction(save, { refreshes: [PLACES_KEY, DESTINATIONS_KEY, VISITS_KEY], says, onDone });
}
