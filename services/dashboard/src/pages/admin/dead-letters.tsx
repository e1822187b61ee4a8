import { Code, Group, Text } from '@mantine/core';
import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { STATUS_KEY } from '../../api/keys.ts';
import { pagedOptions } from '../../api/paged.ts';
import { formatCount } from '../../format/amounts.ts';
import { formatDate, formatDateTime } from '../../format/time.ts';
import { useAction } from '../../ui/action.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Panel } from '../../ui/panel.tsx';
import { LoadedRows, ShowMore } from '../../ui/states.tsx';
import { USER_LIST_KEY } from './manage-user.tsx';

function Reveal({ id, close }: { id: string; close: () => void }): ReactNode {
  const action = useAction((_: Fields) =>
    body(api.POST('/api/v1/admin/dead-letters/{id}/reveal', { params: { path: { id } } })),
  );
  if (action.data) {
    return <Code block>{action.data.body ?? 'The message was not kept.'}</Code>;
  }
  return (
    <DialogForm action={action} submit="Show it" close={close}>
      <Text size="sm">It can hold someone’s positions. That you asked to see it is recorded.</Text>
    </DialogForm>
  );
}

function useEmailOf(userId: string | null): string | undefined {
  const { data } = useQuery({
    queryKey: [...USER_LIST_KEY, { userId }],
    queryFn: () => body(api.GET('/api/v1/admin/users', { params: { query: { search: userId ?? '' } } })),
    enabled: userId !== null,
  });
  return data?.items.find(({ id }) => id === userId)?.email;
}

function Letter({ id, queue, userId, failedAt, expiresAt, error, fixes, retryable }: Schemas['DeadLetter']): ReactNode {
  const request = { params: { path: { id } } };
  const shared = { size: 'xs', refreshes: [STATUS_KEY] };
  const email = useEmailOf(userId);
  const facts = [
    `From ${queue}`,
    fixes > 0 && formatCount(fixes, 'fix', 'fixes'),
    email && `for ${email}`,
    `failed ${formatDateTime(failedAt)}`,
    `kept until ${formatDate(expiresAt)}`,
  ];
  return (
    <li>
      <Text size="sm" fw={550} lineClamp={4}>
        {error}
      </Text>
      <Text size="sm" c="dimmed">
        {facts.filter(Boolean).join(' · ')}
      </Text>
      <Group gap="xs" mt={6}>
        {retryable && (
          <>
            <ActionButton
              {...shared}
              run={() => body(api.POST('/api/v1/admin/dead-letters/{id}/retry', request))}
              says="It is back on its queue."
            >
              Retry
            </ActionButton>
            <DialogButton size="xs" label="Show the message" title="The message" wide>
              {(close) => <Reveal id={id} close={close} />}
            </DialogButton>
          </>
        )}
        <ConfirmButton
          {...shared}
          label="Drop"
          title="Drop this message?"
          submit="Drop it"
          run={() => body(api.DELETE('/api/v1/admin/dead-letters/{id}', request))}
        >
          What it holds is lost for good.
        </ConfirmButton>
      </Group>
    </li>
  );
}

export function DeadLetters({ count }: { count: number }): ReactNode {
  const query = useInfiniteQuery({
    ...pagedOptions([...STATUS_KEY, 'dead-letters'], (cursor, signal) =>
      body(api.GET('/api/v1/admin/dead-letters', { params: { query: { cursor, limit: 10 } }, signal })),
    ),
    refetchInterval: 10_000,
    enabled: count > 0,
  });
  if (count === 0)
    return <Panel title="Dead letters" description="None. A message that keeps failing would wait here." />;
  return (
    <Panel title="Dead letters" description={`${formatCount(count, 'message')} kept failing. Nobody else is held up.`}>
      <LoadedRows query={query}>{(letter) => <Letter key={letter.id} {...letter} />}</LoadedRows>
      <ShowMore query={query} />
    </Panel>
  );
}
