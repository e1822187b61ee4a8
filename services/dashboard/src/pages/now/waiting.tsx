import { Button, CloseButton, Group, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { NOW_KEY } from '../../api/keys.ts';
import { formatRecent } from '../../format/recent.ts';
import { formatRelative } from '../../format/time.ts';
import { useAction } from '../../ui/action.ts';
import { notify, notifyFailure } from '../../ui/notify.ts';
import classes from './now.module.css';
import { noticesQuery, nowQuery, questionsQuery } from './queries.ts';

function Question({ id, place, arrivedAt, askUntil }: Schemas['Visit']): ReactNode {
  const pause = useQuery(nowQuery).data?.pause;
  const { mutate, isPending, variables } = useAction(
    (yes: boolean) => body(api.POST('/api/v1/questions/{id}/answer', { params: { path: { id } }, body: { yes } })),
    {
      refreshes: [NOW_KEY],
      onDone: ({ status }) => notify(`${status === 'checked-in' ? 'Checked in' : 'No check-in'} at ${place.name}.`),
    },
  );
  const answer = (yes: boolean, label: string): ReactNode => (
    <Button
      variant={yes ? 'filled' : 'default'}
      loading={isPending && variables === yes}
      disabled={isPending && variables !== yes}
      onClick={() => mutate(yes, { onError: notifyFailure })}
    >
      {label}
    </Button>
  );
  return (
    <section className={classes.notice} aria-label={`Question about ${place.name}`}>
      <Text fw={600}>Check in at {place.name}?</Text>
      <Text size="sm">
        {formatRecent(arrivedAt, place.timeZone)}
        {askUntil && ` · expires ${formatRelative(askUntil)}`}
      </Text>
      {pause && (
        <Text size="sm" mt={4}>
          This visit is from before the pause. A yes still sends it to any webhook or calendar that gets this place.
        </Text>
      )}
      <Group grow gap="xs" mt="xs">
        {answer(false, 'No')}
        {answer(true, 'Yes, check in')}
      </Group>
    </section>
  );
}

export function Questions(): ReactNode {
  return useQuery(questionsQuery).data?.map((visit) => <Question key={visit.id} {...visit} />);
}

export function Notices(): ReactNode {
  const dismiss = useAction((id: string) => body(api.DELETE('/api/v1/notices/{id}', { params: { path: { id } } })), {
    refreshes: [noticesQuery.queryKey],
  });
  return useQuery(noticesQuery).data?.map(({ id, text }) => (
    <Group key={id} className={classes.notice} wrap="nowrap" align="start" gap="xs">
      <Text size="sm" className={classes.words}>
        {text}
      </Text>
      <CloseButton aria-label="Dismiss this notice" onClick={() => dismiss.mutate(id, { onError: notifyFailure })} />
    </Group>
  ));
}
