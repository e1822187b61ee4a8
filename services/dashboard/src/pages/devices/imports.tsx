import { Anchor, Badge, Box, Group, Progress, Text, ThemeIcon } from '@mantine/core';
import { IconFileImport } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { api, body, type Schemas } from '../../api/client.ts';
import { formatCount } from '../../format/amounts.ts';
import { formatDate } from '../../format/time.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { DialogButton } from '../../ui/dialog.tsx';
import { Panel } from '../../ui/panel.tsx';
import { LoadedRows } from '../../ui/states.tsx';
import { IMPORTS_KEY, ImportForm, type Sent } from './import-form.tsx';

type Job = Schemas['Import'];

const STATUSES = {
  running: { children: 'Reading', color: 'gray' },
  done: { children: 'Imported', color: 'sea' },
  failed: { children: 'Failed', color: 'red' },
};

/** Rewords an error for the form, as the API's messages name its query parameters. */
function inPlainWords(message: string): string {
  return message
    .replace('with timeZone', 'under Time zone')
    .replace('with encoding', 'under Encoding')
    .replaceAll('dateOrder=dmy', 'day first')
    .replaceAll('dateOrder=mdy', 'month first')
    .replaceAll('dateOrder=ymd', 'year first')
    .replaceAll('dateOrder', 'the date order');
}

function Outcome({ status, progress, fixes, from, to, visits, stays, skipped, problem }: Job): ReactNode {
  const days = from && to ? [...new Set([formatDate(from), formatDate(to)])] : [];
  const span = days.length > 0 ? `, from ${days.join(' to ')}` : '';
  return (
    <>
      {status === 'running' && <Progress value={progress * 100} my={6} aria-label="Reading the file" />}
      {problem && <Text size="sm">{inPlainWords(problem.message)}</Text>}
      {(!problem || fixes > 0) && (
        <Text size="sm" c="dimmed">
          {formatCount(fixes, 'fix', 'fixes')} read{span}. Added {formatCount(visits, 'past visit')}.
          {stays > 0 && (
            <>
              {' '}
              From {formatCount(stays, 'stay')},{' '}
              <Anchor component={Link} href="/places" inherit>
                Places
              </Anchor>{' '}
              can suggest where you often go.
            </>
          )}
        </Text>
      )}
      {skipped.map(({ what, reason, count, first }) => (
        <Text key={`${what} ${reason}`} size="sm" c="dimmed">
          Skipped {formatCount(count, what.replace(/(?<=x)es$|s$/, ''), what)}: {reason}
          {first && ` (first at ${first})`}.
        </Text>
      ))}
    </>
  );
}

function JobRow({ job, children }: { job: Job; children: ReactNode }): ReactNode {
  const { id, name, status } = job;
  const verb = status === 'running' ? 'Stop' : 'Dismiss';
  return (
    <Group component="li" wrap="nowrap" align="flex-start" gap="sm">
      <ThemeIcon variant="light" size={38} radius="xl" flex="none" visibleFrom="xs">
        <IconFileImport size={20} stroke={1.7} aria-hidden />
      </ThemeIcon>
      <Box flex={1} miw={0}>
        <Group gap="0 0.5rem">
          <Text fw={550} maw="100%">
            {name}
          </Text>
          <Badge {...STATUSES[status]} />
        </Group>
        <Outcome {...job} />
        <Group gap="xs" mt={6}>
          {children}
          <ActionButton
            size="xs"
            aria-label={`${verb} ${name}`}
            run={() => body(api.DELETE('/api/v1/imports/{id}', { params: { path: { id } } }))}
            refreshes={[IMPORTS_KEY]}
          >
            {verb}
          </ActionButton>
        </Group>
      </Box>
    </Group>
  );
}

export function Imports(): ReactNode {
  const [sent, setSent] = useState<Sent>();
  const query = useQuery({
    queryKey: IMPORTS_KEY,
    queryFn: () => body(api.GET('/api/v1/imports')),
    refetchInterval: ({ state }) => state.data?.items.some(({ status }) => status === 'running') === true && 1000,
  });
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
      title="Past history"
      description="An export becomes past visits and suggested places. Nothing is posted, and importing twice adds nothing."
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
