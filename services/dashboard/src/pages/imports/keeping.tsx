import { Checkbox, List, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { queryClient, SESSION_KEY } from '../../api/query-client.ts';
import { formatPeriod, isForGood } from '../../format/period.ts';
import { historySettingsQuery, journalQuery, saveJournal } from '../journal/queries.ts';

/** What the user has chosen to start keeping for good. */
export interface Choice {
  history: boolean;
  journal: boolean;
}

interface KeepingProps {
  history: Schemas['HistorySettings'];
  keepsJournal: boolean;
  choice: Choice;
  onChange: (choice: Choice) => void;
}

function longestDays({ mostDays, forGoodDays }: Schemas['HistorySettings']): number {
  return forGoodDays ?? mostDays;
}

function lasting(days: number): string {
  return isForGood(days) ? 'for good' : `for ${formatPeriod(days)}`;
}

function tracksText(days: number): string {
  if (days === 0) return 'Tracks are left out, as you keep no history.';
  if (isForGood(days)) return 'Tracks are kept for good.';
  return `Tracks are kept until they are ${formatPeriod(days)} old. Older ones are left out.`;
}

function staysText(days: number, keepsJournal: boolean): string {
  if (keepsJournal || isForGood(days)) return 'Other stays are kept for good.';
  return days === 0 ? 'Other stays are left out.' : `Other stays are kept for ${formatPeriod(days)} from today.`;
}

export async function saveChoice({ history, journal }: Choice): Promise<void> {
  if (journal) await saveJournal({ keep: true });
  if (!history) return;
  const days = longestDays(await queryClient.fetchQuery({ ...historySettingsQuery, staleTime: 0 }));
  await body(api.PUT('/api/v1/history/settings', { body: { days } }));
  for (const queryKey of [historySettingsQuery.queryKey, journalQuery.queryKey, SESSION_KEY]) {
    void queryClient.invalidateQueries({ queryKey });
  }
}

/** Says what an import will keep, and offers to keep more first. */
export function Keeping({ history, keepsJournal, choice, onChange }: KeepingProps): ReactNode {
  const longest = longestDays(history);
  const days = choice.history ? longest : history.days;
  return (
    <Stack gap="xs">
      <Text size="sm" fw={550}>
        What will be kept
      </Text>
      <List size="sm" spacing={2} aria-live="polite">
        <List.Item>Check-ins, and visits with a name or at your places, are kept for good.</List.Item>
        <List.Item>{staysText(days, keepsJournal || choice.journal)}</List.Item>
        <List.Item>{tracksText(days)}</List.Item>
        <List.Item>No position in a private place is kept, and nothing is posted.</List.Item>
      </List>
      {!keepsJournal && !isForGood(history.days) && (
        <Checkbox
          label="Keep my journal for good"
          description="Where and when you stayed, from this file and from now on."
          checked={choice.journal}
          onChange={({ target }) => onChange({ ...choice, journal: target.checked })}
        />
      )}
      {history.days < longest && (
        <Checkbox
          label={`Keep my history ${lasting(longest)}`}
          description="Every position, from this file and from your phones."
          checked={choice.history}
          onChange={({ target }) => onChange({ ...choice, history: target.checked })}
        />
      )}
    </Stack>
  );
}
