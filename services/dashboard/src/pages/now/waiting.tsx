import { Anchor, CloseButton, Group, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { lazy, type ReactNode, Suspense } from 'react';
import { Link } from 'wouter';
import { api, body } from '../../api/client.ts';
import { useAction } from '../../ui/action.ts';
import { notifyFailure } from '../../ui/notify.ts';
import { journalQuery } from '../journal/queries.ts';
import type { Confirmed } from '../venues/confirm-stay.tsx';
import classes from './now.module.css';
import { anyFailingQuery, noticesQuery, questionsQuery } from './queries.ts';

// Most visits to this page have nothing to ask or warn of, so these are no part of its first load.
const Questions = lazy(() => import('./questions.tsx'));
const JournalQuestion = lazy(async () => ({ default: (await import('../journal/question.tsx')).JournalQuestion }));
const Failing = lazy(async () => ({ default: (await import('../destinations/failing.tsx')).FailingDestinations }));

export function Failures(): ReactNode {
  return <Suspense>{useQuery(anyFailingQuery).data && <Failing />}</Suspense>;
}

export function OpenQuestions({ onConfirmed }: { onConfirmed: (visit: Confirmed) => void }): ReactNode {
  const visits = useQuery(questionsQuery).data ?? [];
  return <Suspense>{visits.length > 0 && <Questions visits={visits} onConfirmed={onConfirmed} />}</Suspense>;
}

export function UnansweredJournal(): ReactNode {
  return <Suspense>{useQuery(journalQuery).data?.keep === null && <JournalQuestion />}</Suspense>;
}

export function Notices(): ReactNode {
  const dismiss = useAction((id: string) => body(api.DELETE('/api/v1/notices/{id}', { params: { path: { id } } })), {
    refreshes: [noticesQuery.queryKey],
  });
  return useQuery(noticesQuery).data?.map(({ id, text, groupId }) => (
    <Group key={id} className={classes.notice} wrap="nowrap" align="start" gap="xs">
      <Text size="sm" className={classes.words}>
        {text}{' '}
        {groupId && (
          <Anchor component={Link} href={`/groups/${groupId}`} inherit c="inherit" underline="always">
            Open the group
          </Anchor>
        )}
      </Text>
      <CloseButton aria-label="Dismiss this notice" onClick={() => dismiss.mutate(id, { onError: notifyFailure })} />
    </Group>
  ));
}
