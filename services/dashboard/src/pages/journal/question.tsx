import { Button, Group } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ApiError } from '../../api/client.ts';
import { queryClient } from '../../api/query-client.ts';
import { useMe } from '../../api/session.ts';
import { formatPeriod, isForGood } from '../../format/period.ts';
import { useAction } from '../../ui/action.ts';
import { notifyFailure } from '../../ui/notify.ts';
import { Panel } from '../../ui/panel.tsx';
import { journalQuery, saveJournal } from './queries.ts';

/** What becomes of stays where no journal is kept. */
export function withoutJournal(historyDays: number): string {
  if (historyDays === 0) return 'no stay is stored, as you keep no history';
  return isForGood(historyDays)
    ? 'stays last as long as your positions, which you now keep for good'
    : `stays are erased with your positions, after ${formatPeriod(historyDays)}`;
}

async function answer(keep: boolean): Promise<void> {
  // A no from a page that was left open must not erase a journal that was begun elsewhere.
  if (!keep && (await queryClient.fetchQuery({ ...journalQuery, staleTime: 0 })).keep) {
    throw new ApiError(409, { message: 'You have since chosen to keep your journal. Change that under Account.' });
  }
  await saveJournal({ keep });
}

/** Shows only until it has been answered. */
export function JournalQuestion(): ReactNode {
  const { historyDays } = useMe();
  const { data } = useQuery(journalQuery);
  const action = useAction(answer, { says: 'Saved. You can change this under Account.' });
  if (data?.keep !== null) return null;
  const button = (keep: boolean, label: string): ReactNode => (
    <Button
      variant="default"
      loading={action.isPending && action.variables === keep}
      disabled={action.isPending && action.variables !== keep}
      onClick={() => action.mutate(keep, { onError: notifyFailure })}
    >
      {label}
    </Button>
  );
  return (
    <Panel
      title="Keep a journal?"
      description={`It keeps your stays for good: where and when you stopped, away from your places. Without it, ${withoutJournal(historyDays)}. Visits to places and named venues are kept either way.`}
    >
      <Group gap="xs">
        {button(true, 'Keep my journal')}
        {button(false, 'No journal')}
      </Group>
    </Panel>
  );
}
