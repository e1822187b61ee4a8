import { useCallback, useState } from 'react';
import { useHistoryState } from 'wouter/use-browser-location';
import type { Place } from '../modes.ts';
import { type Draft, draftOf, type Editing, type Seed } from './draft.ts';

/** The edit of the place that the address names: an id, or `new`. Undefined where it names none. */
export function useEditing(id: string | undefined, places: Place[] | undefined): Editing | undefined {
  // A new place's position travels in the history's state, as an address may end up in a proxy's log.
  const seed = useHistoryState<Seed | null>();
  const [edit, setEdit] = useState<{ id: string; draft: Draft; isChanged: boolean }>();
  const change = useCallback(
    (fields: Partial<Draft>) =>
      setEdit((before) => before && { ...before, draft: { ...before.draft, ...fields }, isChanged: true }),
    [],
  );
  const saved = places?.find((place) => place.id === id);
  const editedId = id === 'new' ? id : saved?.id;
  if (edit?.id !== editedId) {
    setEdit(editedId ? { id: editedId, draft: draftOf(saved ?? seed ?? undefined), isChanged: false } : undefined);
    return undefined;
  }
  return edit && { draft: edit.draft, saved, isChanged: edit.isChanged, change };
}
