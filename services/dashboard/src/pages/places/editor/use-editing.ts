import { useCallback, useMemo, useState } from 'react';
import { useHistoryState } from 'wouter/use-browser-location';
import type { Place } from '../modes.ts';
import { type Draft, draftOf, type Editing, type Seed } from './draft.ts';

/**
 * The edit of the place that the address names: an id, or `new`. Undefined where it names none. Whatever the user has
 * not touched follows the saved place, which may be changed elsewhere in the meantime.
 */
export function useEditing(id: string | undefined, places: Place[] | undefined): Editing | undefined {
  // A new place's position travels in the history's state, as an address may end up in a proxy's log.
  const seed = useHistoryState<Seed | null>() ?? undefined;
  const [edit, setEdit] = useState<{ id: string; seed: Seed | undefined; touched: Partial<Draft> }>();
  const change = useCallback(
    (fields: Partial<Draft>) => setEdit((before) => before && { ...before, touched: { ...before.touched, ...fields } }),
    [],
  );
  const saved = places?.find((place) => place.id === id);
  const origin = saved ?? edit?.seed;
  const untouched = useMemo(() => draftOf(origin), [origin]);
  const editedId = id === 'new' ? id : saved?.id;
  if (edit?.id !== editedId) {
    setEdit(editedId ? { id: editedId, seed, touched: {} } : undefined);
    return undefined;
  }
  return (
    edit && { draft: { ...untouched, ...edit.touched }, saved, isChanged: Object.keys(edit.touched).length > 0, change }
  );
}
