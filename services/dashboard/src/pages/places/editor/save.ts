import { useRef } from 'react';
import { ApiError, api, body } from '../../../api/client.ts';
import { DESTINATIONS_KEY, PLACES_KEY } from '../../../api/keys.ts';
import { type Action, useAction } from '../../../ui/action.ts';
import { setHearing } from '../audience.tsx';
import { announces } from '../modes.ts';
import { type Editing, rulesOf } from './draft.ts';

/** Saves in an order that tells no destination of too much, wherever it is cut short. */
export function useSave({ draft, saved }: Editing, onDone: () => void): Action<void, void> {
  // So that trying again does not add the place twice.
  const savedId = useRef(saved?.id);

  async function switchAll(placeId: string, hears: boolean): Promise<void> {
    const ids = Object.keys(draft.hearing).filter((id) => draft.hearing[id] === hears);
    await Promise.all(ids.map((id) => setHearing(id, [placeId], hears)));
  }

  async function save(): Promise<void> {
    if (!draft.shape) throw new ApiError(400, { message: 'Choose where it is: search, or click the map.' });
    const fields = { ...rulesOf(draft), name: draft.name, message: draft.message.trim() || null };
    const isHeldBack = announces(draft) && Object.values(draft.hearing).includes(false);
    const needsChange = savedId.current !== undefined || isHeldBack;
    savedId.current ??= (
      await body(api.POST('/api/v1/places', { body: isHeldBack ? { ...fields, mode: 'log' } : fields }))
    ).id;
    const id = savedId.current;
    await switchAll(id, false);
    if (needsChange) await body(api.PATCH('/api/v1/places/{id}', { params: { path: { id } }, body: fields }));
    await switchAll(id, true);
  }

  const says = `${saved ? 'Saved' : 'Added'} ${draft.name.trim()}.`;
  return useAction(save, { refreshes: [PLACES_KEY, DESTINATIONS_KEY], says, onDone });
}
