import { Button, Center, Loader, Stack, Text, ThemeIcon } from '@mantine/core';
import { type Icon, IconAlertTriangle } from '@tabler/icons-react';
import type { UseInfiniteQueryResult, UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Rows } from './panel.tsx';

export function Loading(): ReactNode {
  return (
    <Center py={48} role="status" aria-label="Loading">
      <Loader type="dots" />
    </Center>
  );
}

interface EmptyProps {
  icon: Icon;
  title: string;
  /** Says what would fill it. */
  children?: ReactNode;
  action?: ReactNode;
  color?: string;
}

export function Empty({ icon: Picture, title, children, action, color }: EmptyProps): ReactNode {
  return (
    <Stack align="center" ta="center" gap="xs" px="md" py="xl">
      <ThemeIcon variant="light" size={52} radius="xl" color={color}>
        <Picture size={28} stroke={1.6} aria-hidden />
      </ThemeIcon>
      <Text fw={600}>{title}</Text>
      {children && (
        <Text c="dimmed" size="sm" maw="26rem">
          {children}
        </Text>
      )}
      {action}
    </Stack>
  );
}

export function ErrorState({ error, retry }: { error: Error; retry: () => void }): ReactNode {
  return (
    <div role="alert">
      <Empty
        icon={IconAlertTriangle}
        color="red"
        title="That did not load"
        action={
          <Button variant="default" onClick={retry}>
            Try again
          </Button>
        }
      >
        {error.message}
      </Empty>
    </div>
  );
}

interface LoadedProps<Data> {
  query: Pick<UseQueryResult<Data>, 'data' | 'error'> & { refetch(): unknown };
  children: (data: Data) => ReactNode;
}

/** Shows a query's loading state, error or data. Data that has loaded stays on show when a refetch fails. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <ErrorState error={query.error} retry={() => query.refetch()} /> : <Loading />;
}

interface LoadedRowsProps<Item> {
  query: LoadedProps<Item[] | { items: Item[] }>['query'];
  /** Shown in place of a list with no items. */
  empty?: ReactNode;
  children: (item: Item) => ReactNode;
}

/** `Loaded`, for a list with a row for each item. */
export function LoadedRows<Item>({ query, empty, children }: LoadedRowsProps<Item>): ReactNode {
  const items = Array.isArray(query.data) ? query.data : (query.data?.items ?? []);
  return <Loaded query={query}>{() => (items.length > 0 ? <Rows>{items.map(children)}</Rows> : empty)}</Loaded>;
}

/** Beneath a list that comes in pages. */
export function ShowMore({ query, label = 'Show more' }: { query: UseInfiniteQueryResult; label?: string }): ReactNode {
  if (!query.hasNextPage) return null;
  return (
    <Button variant="default" loading={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
      {label}
    </Button>
  );
}
