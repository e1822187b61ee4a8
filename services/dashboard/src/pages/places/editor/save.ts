import { useRef } from 'react';
import { ApiError, api, body } from '../../../api/client.ts';
import { DESTINATIONS_KEY, PLACES_KEY } from '../../../api/keys.ts';
import { type Action, useAction } from '../../../ui/action.ts';
import { setReceivesPlaces } from '../audience.tsx';
import { announces } from '../modes.ts';
import { type Editing, rulesOf } from './draft.ts';

/**
 * Switches destinations off, saves the place, and then switches destinations on. If that stops part of the way, no
 * destination gets a check-in that the user meant to keep from it.
 */
export function useSave({ draft, saved }: Editing, onDone: () => void): Action<void, void> {
  // Remembered, so that a retry does not add the place twice.
  const savedId = useRef(saved?.id);

  async function switchAll(placeId: string, isOn: boolean): Promise<void> {
    const ids = Object.keys(draft.destinationSwitches).filter((id) => draft.destinationSwitches[id] === isOn);
    await Promise.all(ids.map((id) => setReceivesPlaces(id, [placeId], isOn)));
  }

  async function save(): Promise<void> {
    if (!draft.shape) throw new ApiError(400, { message: 'Choose where it is: search, or click the map.' });
    const fields = { ...rulesOf(draft), name: draft.name, message: draft.message.trim() || null };
    // A new place starts in `log` mode if it must first be excluded from some destination.
    const startsAsLog = announces(draft) && Object.values(draft.destinationSwitches).includes(false);
    const needsChange = savedId.current !== undefined || startsAsLog;
    savedId.current ??= (
      await body(api.POST('/api/v1/places', { body: startsAsLog ? { ...fields, mode: 'log' } : fields }))
    ).id;
    const id = savedId.current;
    await switchAll(id, false);
    if (needsChange) await body(api.PATCH('/api/v1/places/{id}', { params: { path: { id } }, body: fields }));
    await switchAll(id, true);
  }

  const says = `${saved ? 'Saved' : 'Added'} ${draft.name.trim()}.`;
  return useAction(save, { refreshes: [PLACES_KEY, DESTINATIONS_KEY], says, onDone });
}
