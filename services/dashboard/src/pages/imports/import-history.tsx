import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import { api, body } from '../../api/client.ts';
import { queryClient } from '../../api/query-client.ts';
import { DialogButton } from '../../ui/dialog.tsx';
import { Panel } from '../../ui/panel.tsx';
import { LoadedRows } from '../../ui/states.tsx';
import { IMPORTS_KEY, ImportForm, type Sent } from './import-form.tsx';
import { IMPORTED_KEYS, inPlainWords, type Job, JobRow } from './job-row.tsx';

export function ImportHistory(): ReactNode {
  const [sent, setSent] = useState<Sent>();
  const query = useQuery({
    queryKey: IMPORTS_KEY,
    queryFn: () => body(api.GET('/api/v1/imports')),
    refetchInterval: ({ state }) => state.data?.items.some(({ status }) => status === 'running') === true && 1000,
  });
  const lastDoneId = query.data?.items.find(({ status }) => status === 'done')?.id;
  useEffect(() => {
    if (lastDoneId)
      for (const queryKey of IMPORTED_KEYS) void queryClient.invalidateQueries({ queryKey, refetchType: 'none' });
  }, [lastDoneId]);
  const form = { maxBytes: query.data?.maxBytes ?? Number.POSITIVE_INFINITY, onSent: setSent };
  const retry = ({ id, problem }: Job): ReactNode =>
    problem?.field && (
      <DialogButton label="Try again" title="Import history" size="xs" variant="filled">
        {(close) => (
          <ImportForm
            {...form}
            problem={inPlainWords(problem.message)}
            last={sent?.jobId === id ? sent : undefined}
            close={close}
          />
        )}
      </DialogButton>
    );
  return (
    <Panel
      title="Bring your history"
      description="Swarm check-ins, Google Timeline and recorded tracks become days in your timeline. Nothing is posted or doubled, and you can undo an import."
      actions={
        <DialogButton label="Import a file" title="Import history">
          {(close) => <ImportForm {...form} close={close} />}
        </DialogButton>
      }
    >
      <LoadedRows query={query}>
        {(job) => (
          <JobRow key={job.id} job={job}>
            {retry(job)}
          </JobRow>
        )}
      </LoadedRows>
    </Panel>
  );
}
