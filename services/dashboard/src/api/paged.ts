import { type InfiniteData, infiniteQueryOptions, type QueryKey } from '@tanstack/react-query';

interface Page<Item> {
  items: Item[];
  next: string | null;
}

export function itemsOf<Item>(data: InfiniteData<Page<Item>> | undefined): Item[] {
  return data?.pages.flatMap(({ items }) => items) ?? [];
}

/** For `useInfiniteQuery`, over a list that the API gives in pages. The query's data is every item read so far. */
export function pagedOptions<Item>(
  queryKey: QueryKey,
  readPage: (cursor: string | undefined, signal: AbortSignal) => Promise<Page<Item>>,
) {
  return infiniteQueryOptions({
    queryKey,
    queryFn: ({ pageParam, signal }) => readPage(pageParam, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    select: (data) => itemsOf(data),
  });
}
