import { useDebouncedValue } from '@mantine/hooks';
import { searchText } from '@sojourn/core/text';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { useCallback, useMemo, useState } from 'react';
import type { Place } from '../modes.ts';
import { placesQuery } from '../queries.ts';

/** The filter is debounced, as each change redraws every place on the map. */
const TYPING_PAUSE_MS = 200;

/** What the list and the map both show. It outlasts a visit to the editor. */
export interface Listing {
  query: UseQueryResult<Place[]>;
  filter: string;
  setFilter(text: string): void;
  /** The filter as it was at the last pause in the typing. */
  applied: string;
  /** The places that pass it. */
  shown: Place[];
  /** Undefined unless places are being selected. */
  selected: ReadonlySet<string> | undefined;
  select(ids: ReadonlySet<string> | undefined): void;
  toggle(id: string): void;
}

export function useListing(): Listing {
  const query = useQuery(placesQuery);
  const [filter, setFilter] = useState('');
  const [selected, select] = useState<ReadonlySet<string>>();
  const [applied] = useDebouncedValue(filter, TYPING_PAUSE_MS);
  const shown = useMemo(() => {
    const wanted = searchText(applied);
    return query.data?.filter(({ name, tags = [] }) => searchText([name, ...tags].join('\n')).includes(wanted)) ?? [];
  }, [query.data, applied]);
  const toggle = useCallback((id: string) => {
    select((before) => {
      const ids = new Set(before);
      return ids.delete(id) ? ids : ids.add(id);
    });
  }, []);
  return { query, filter, setFilter, applied, shown, selected, select, toggle };
}
