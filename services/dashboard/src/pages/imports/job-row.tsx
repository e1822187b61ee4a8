import { Anchor, Badge, Box, Button, Group, Progress, Text, ThemeIcon } from '@mantine/core';
import { localDate } from '@sojourn/core/time';
import { IconFileImport } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { api, body, type Schemas } from '../../api/client.ts';
import { HISTORY_KEY, PLACES_KEY, VISITS_KEY } from '../../api/keys.ts';
import { formatCount } from '../../format/amounts.ts';
import { formatDate } from '../../format/time.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { IMPORTS_KEY } from './import-form.tsx';

export type Job = Schemas['Import'];

/** The queries whose answers an import changes. */
export const IMPORTED_KEYS = [VISITS_KEY, HISTORY_KEY, PLACES_KEY];
const MOST_SKIPS_SHOWN = 2;
const SKIPPED_NOUNS = { records: 'record', fixes: 'position', visits: 'visit', stays: 'stay', places: 'place' };
const STATUSES = {
  running: { children: 'Reading', color: 'gray' },
  done: { children: 'Imported', color: 'sea' },
  failed: { children: 'Failed', color: 'red' },
};

/** Rewords an error for the form, as the API's messages name its query parameters. */
export function inPlainWords(message: string): string {
  return message
    .replace('with timeZone', 'under Time zone')
    .replace('with encoding', 'under Encoding')
    .replaceAll('dateOrder=dmy', 'day first')
    .replaceAll('dateOrder=mdy', 'month first')
    .replaceAll('dateOrder=ymd', 'year first')
    .replaceAll('dateOrder', 'the date order');
}

function DayLink({ time }: { time: string }): ReactNode {
  return (
    <Anchor component={Link} href={dayLink(time)} inherit underline="always">
      {formatDate(time)}
    </Anchor>
  );
}

function dayLink(time: string): string {
  return `/timeline?day=${localDate(time, undefined)}`;
}

function addedText({ status, visits, stays, fixesKept, amended }: Job): string {
  const added = [
    visits > 0 && formatCount(visits, 'visit'),
    stays > 0 && formatCount(stays, 'stay'),
    fixesKept > 0 && formatCount(fixesKept, 'position'),
  ].filter((part) => part !== false);
  const sentences = [
    added.length > 0 && `Added ${new Intl.ListFormat('en-GB').format(added)}.`,
    amended > 0 && `Gave times or a note to ${formatCount(amended, 'visit')} that you had.`,
  ];
  return sentences.filter(Boolean).join(' ') || (status === 'done' ? 'Nothing was added.' : '');
}

/** An archive's other files can be skipped by the dozen, and would bury what was left out of the history. */
function Skips({ skipped }: Pick<Job, 'skipped'>): ReactNode {
  const line = ({ what, reason, count, first }: Job['skipped'][number]): ReactNode => (
    <Text key={`${what} ${reason}`} size="sm" c="dimmed">
      Left out {formatCount(count, SKIPPED_NOUNS[what])}: {reason}
      {first && !reason.includes(first) && ` (first at ${first})`}.
    </Text>
  );
  const records = skipped.filter(({ what }) => what === 'records');
  return (
    <>
      {skipped.filter(({ what }) => what !== 'records').map(line)}
      {records.length <= MOST_SKIPS_SHOWN ? (
        records.map(line)
      ) : (
        <details>
          <Text component="summary" size="sm" c="dimmed">
            Parts of the file that were not used
          </Text>
          {records.map(line)}
        </details>
      )}
    </>
  );
}

function Outcome(job: Job): ReactNode {
  const { status, progress, from, to, skipped, problem } = job;
  return (
    <>
      {status === 'running' && <Progress value={progress * 100} my={6} aria-label="Reading the file" />}
      {problem && <Text size="sm">{inPlainWords(problem.message)}</Text>}
      <Text size="sm">
        {addedText(job)}
        {status === 'done' && from && to && (
          <>
            {' '}
            The file covers <DayLink time={from} />
            {formatDate(from) !== formatDate(to) && (
              <>
                {' '}
                to <DayLink time={to} />
              </>
            )}
            .
          </>
        )}
      </Text>
      <Skips skipped={skipped} />
    </>
  );
}

function Actions({ id, name, status, canUndo, to }: Job): ReactNode {
  const request = { params: { path: { id } } };
  const dismiss = { run: () => body(api.DELETE('/api/v1/imports/{id}', request)), refreshes: [IMPORTS_KEY] };
  const isRunning = status === 'running';
  if (!canUndo) {
    return (
      <ActionButton size="xs" aria-label={`Dismiss ${name}`} {...dismiss}>
        Dismiss
      </ActionButton>
    );
  }
  return (
    <>
      {status === 'done' && to && (
        <Button component={Link} href={dayLink(to)} size="xs">
          See these days
        </Button>
      )}
      <ConfirmButton
        size="xs"
        label={isRunning ? 'Stop' : 'Undo'}
        aria-label={`${isRunning ? 'Stop' : 'Undo'} ${name}`}
        title={`Undo ${name}?`}
        submit="Undo import"
        says="The import is undone."
        run={() => body(api.POST('/api/v1/imports/{id}/undo', request))}
        refreshes={[IMPORTS_KEY, ...IMPORTED_KEYS]}
      >
        This removes the visits, stays, positions and venues that it added. Visits that you have edited stay, as does
        what you had before, and you can import the file again.
      </ConfirmButton>
      {!isRunning && (
        <ConfirmButton
          size="xs"
          label="Dismiss"
          aria-label={`Dismiss ${name}`}
          title={`Dismiss ${name}?`}
          submit="Dismiss import"
          {...dismiss}
        >
          What it added stays, and can no longer be undone here.
        </ConfirmButton>
      )}
    </>
  );
}

export function JobRow({ job, children }: { job: Job; children: ReactNode }): ReactNode {
  return (
    <Group component="li" wrap="nowrap" align="flex-start" gap="sm">
      <ThemeIcon variant="light" size={38} radius="xl" flex="none" visibleFrom="xs">
        <IconFileImport size={20} stroke={1.7} aria-hidden />
      </ThemeIcon>
      <Box flex={1} miw={0}>
        <Group gap="0 0.5rem">
          <Text fw={550} maw="100%">
            {job.name}
          </Text>
          <Badge {...STATUSES[job.status]} />
        </Group>
        <Outcome {...job} />
        <Group gap="xs" mt={6}>
          {children}
          <Actions {...job} />
        </Group>
      </Box>
    </Group>
  );
}
