import { useCallback, useMemo, useState } from 'react';
import { useHistoryState } from 'wouter/use-browser-location';
import type { Place } from '../modes.ts';
import { type Draft, draftOf, type Editing, type Seed } from './draft.ts';

interface Edit {
  id: string;
  seed: Seed | undefined;
  touched: Partial<Draft>;
  /** As it was when first touched. A new radius must not take with it a centre that has since been moved elsewhere. */
  firstShape?: Draft['shape'];
}

/**
 * The edit of the place that the address names: an id, or `new`. Undefined where it names none. Whatever the user has
 * not touched follows the saved place, which may be changed elsewhere in the meantime.
 */
export function useEditing(id: string | undefined, places: Place[] | undefined): Editing | undefined {
  // A new place's position travels in the history's state, as an address may end up in a proxy's log.
  const seed = useHistoryState<Seed | null>() ?? undefined;
  const [edit, setEdit] = useState<Edit>();
  const saved = places?.find((place) => place.id === id);
  const origin = saved ?? edit?.seed;
  const untouched = useMemo(() => draftOf(origin), [origin]);
  const change = useCallback(
    (fields: Partial<Draft>) =>
      setEdit((before) => {
        const firstShape = before?.touched.shape ? before.firstShape : untouched.shape;
        return before && { ...before, firstShape, touched: { ...before.touched, ...fields } };
      }),
    [untouched],
  );
  const editedId = id === 'new' ? id : saved?.id;
  if (edit?.id !== editedId) {
    setEdit(editedId ? { id: editedId, seed, touched: {} } : undefined);
    return undefined;
  }
  if (!edit) return undefined;
  const { touched, firstShape } = edit;
  const base = touched.shape ? { ...untouched, shape: firstShape } : untouched;
  return { draft: { ...untouched, ...touched }, base, saved, isChanged: Object.keys(touched).length > 0, change };
}
