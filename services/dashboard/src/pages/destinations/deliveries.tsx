import { IconBell, IconSend } from '@tabler/icons-react';
import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body } from '../../api/client.ts';
import { DELIVERIES_KEY, NOTICES_KEY } from '../../api/keys.ts';
import { itemsOf, pagedOptions } from '../../api/paged.ts';
import { formatDateTime } from '../../format/time.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { Panel, Row } from '../../ui/panel.tsx';
import { Empty, LoadedRows, ShowMore } from '../../ui/states.tsx';
import { DeliveryRow } from './delivery.tsx';
import { deliveryPollMs } from './delivery-words.ts';
import { useScope } from './scope.ts';

const PAGE_LENGTH = 5;

interface DeliveriesProps {
  filter: { destinationId: string } | { needsAttention: 'true' } | { failing: 'true' };
  title: string;
  description?: string;
  /** Without it, an empty list shows no panel at all. */
  whenEmpty?: string;
}

export function Deliveries({ filter, title, description, whenEmpty }: DeliveriesProps): ReactNode {
  const { api, groupId } = useScope();
  const query = useInfiniteQuery({
    ...pagedOptions([...DELIVERIES_KEY, 'pages', groupId, filter], (cursor, signal) =>
      body(api.GET('/api/v1/deliveries', { params: { query: { ...filter, cursor, limit: PAGE_LENGTH } }, signal })),
    ),
    refetchInterval: ({ state }) => deliveryPollMs(itemsOf(state.data)),
  });
  if (!whenEmpty && !query.error && !query.data?.length) return null;
  return (
    <Panel title={title} description={description}>
      <LoadedRows
        query={query}
        empty={
          <Empty icon={IconSend} title="Nothing sent yet">
            {whenEmpty}
          </Empty>
        }
      >
        {(delivery) => <DeliveryRow key={delivery.id} delivery={delivery} />}
      </LoadedRows>
      <ShowMore query={query} />
    </Panel>
  );
}

export function Notices(): ReactNode {
  const query = useQuery({
    queryKey: NOTICES_KEY,
    queryFn: () => body(api.GET('/api/v1/notices')),
    refetchInterval: 30_000,
  });
  if (!query.error && !query.data?.items.length) return null;
  return (
    <Panel title="Notices">
      <LoadedRows query={query}>
        {({ id, text, createdAt }) => (
          <Row key={id} icon={IconBell} title={text} detail={formatDateTime(createdAt)}>
            <ActionButton
              size="xs"
              aria-label={`Dismiss: ${text}`}
              run={() => body(api.DELETE('/api/v1/notices/{id}', { params: { path: { id } } }))}
              refreshes={[NOTICES_KEY]}
            >
              Dismiss
            </ActionButton>
          </Row>
        )}
      </LoadedRows>
    </Panel>
  );
}
