import { queryOptions } from '@tanstack/react-query';
import { api, body, type Schemas } from '../../api/client.ts';
import { HISTORY_KEY, NOW_KEY } from '../../api/keys.ts';
import { queryClient } from '../../api/query-client.ts';

export type JournalSettings = Schemas['JournalSettings'];

export const journalQuery = queryOptions({
  queryKey: ['journal-settings'],
  queryFn: () => body(api.GET('/api/v1/journal/settings')),
});

export const historySettingsQuery = queryOptions({
  queryKey: ['history-settings'],
  queryFn: () => body(api.GET('/api/v1/history/settings')),
});

export async function saveJournal(
  change: Partial<Pick<JournalSettings, 'elsewhere' | 'lookUp'> & { keep: boolean }>,
): Promise<void> {
  const saved = await body(api.PATCH('/api/v1/journal/settings', { body: change }));
  await queryClient.cancelQueries(journalQuery);
  queryClient.setQueryData(journalQuery.queryKey, saved);
  for (const queryKey of [HISTORY_KEY, NOW_KEY]) void queryClient.invalidateQueries({ queryKey });
}
