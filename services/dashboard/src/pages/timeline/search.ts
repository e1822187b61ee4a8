import { type UseInfiniteQueryResult, useInfiniteQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { api, body } from '../../api/client.ts';
import { VISITS_KEY } from '../../api/keys.ts';
import { itemsOf, pagedOptions } from '../../api/paged.ts';
import type { Stay } from '../venues/words.ts';
import { pollMs, type Visit } from './queries.ts';

/** Named alike in Timeline's address and in the API. `from` and `to` are dates. */
export const FILTERS = ['search', 'from', 'to', 'placeId', 'tag', 'category', 'town', 'country'] as const;

export type Filter = Partial<Record<(typeof FILTERS)[number], string>>;
export type Found = { kind: 'visit'; visit: Visit } | { kind: 'stay'; stay: Stay };

const PAGE_LENGTH = 50;

function startOf(found: Found): string {
  return (found.kind === 'visit' ? found.visit : found.stay).arrivedAt;
}

/** A stay has only a town and a country to be found by. */
function findsStays({ search, town, country, placeId, tag, category }: Filter): boolean {
  return Boolean(search?.trim() || town || country) && !(placeId || tag || category);
}

/** What a list has read reaches back to here. */
function horizonOf({ data, hasNextPage }: UseInfiniteQueryResult<{ arrivedAt: string }[]>): string {
  return (hasNextPage && data?.at(-1)?.arrivedAt) || '';
}

interface Search {
  /** The latest first. Undefined until both lists have loaded. */
  found: Found[] | undefined;
  /** The list to wait for, or to read more of. */
  query: UseInfiniteQueryResult<unknown[]>;
}

/** Visits and stays are paged apart, so the list stops where the one that reaches less far back does. */
export function useSearch(filter: Filter, enabled: boolean): Search {
  const page = (cursor: string | undefined, signal: AbortSignal) => ({
    params: { query: { ...filter, cursor, limit: PAGE_LENGTH } },
    signal,
  });
  const visits = useInfiniteQuery({
    ...pagedOptions([...VISITS_KEY, 'search', filter], (...at) => body(api.GET('/api/v1/visits', page(...at)))),
    refetchInterval: ({ state }) => pollMs(itemsOf(state.data)),
    enabled,
  });
  const hasStays = findsStays(filter);
  const stays = useInfiniteQuery({
    ...pagedOptions([...VISITS_KEY, 'search-stays', filter], (...at) => body(api.GET('/api/v1/stays', page(...at)))),
    enabled: enabled && hasStays,
  });
  const needsStays = hasStays && (stays.data ? horizonOf(stays) > horizonOf(visits) : visits.data !== undefined);
  const horizon = horizonOf(needsStays ? stays : visits);
  const found = useMemo(() => {
    if (!visits.data || (hasStays && !stays.data)) return undefined;
    const all = [
      ...visits.data.map((visit): Found => ({ kind: 'visit', visit })),
      ...(stays.data ?? []).map((stay): Found => ({ kind: 'stay', stay })),
    ];
    return all.filter((one) => startOf(one) >= horizon).sort((a, b) => startOf(b).localeCompare(startOf(a)));
  }, [visits.data, stays.data, hasStays, horizon]);
  return { found, query: needsStays ? stays : visits };
}
