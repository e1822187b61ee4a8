import { Alert, Button, Checkbox, NativeSelect, Stack, Text, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { ApiError, api, body, type Schemas } from '../../api/client.ts';
import { queryClient, SESSION_KEY } from '../../api/query-client.ts';
import { formatCount } from '../../format/amounts.ts';
import { formatPeriod, isForGood } from '../../format/period.ts';
import { useAction } from '../../ui/action.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import { type Fields, Form } from '../../ui/form.tsx';
import { Panel } from '../../ui/panel.tsx';
import { Loaded } from '../../ui/states.tsx';
import { historySettingsQuery, journalQuery } from '../journal/queries.ts';
import { OFF_RECORD_KEY } from './off-record.tsx';

const USUAL_DAYS = [0, 1, 3, 7, 14, 30, 90, 365, 730, 1825, 3650];

function spanOf(days: number): string {
  if (days === 0) return 'Keep none';
  return isForGood(days) ? 'For good' : formatPeriod(days);
}

function KeepForm({ days: saved, mostDays, forGoodDays, note, exceptions }: Schemas['HistorySettings']): ReactNode {
  const [days, setDays] = useState(saved);
  const erases = days < saved;
  const lost = useQuery(journalQuery).data?.keep ? 'positions' : 'positions and unnamed stays';
  async function save(): Promise<void> {
    const current = await queryClient.fetchQuery({ ...historySettingsQuery, staleTime: 0 });
    if (!erases && days < current.days) {
      throw new ApiError(409, { message: `This was set to ${spanOf(current.days)} elsewhere. Nothing is saved yet.` });
    }
    await body(api.PUT('/api/v1/history/settings', { body: { days } }));
  }
  const action = useAction<Fields>(save, {
    refreshes: [historySettingsQuery.queryKey, journalQuery.queryKey, SESSION_KEY],
    says: 'Saved.',
  });
  const choices = [
    ...new Set([...USUAL_DAYS.filter((usual) => usual < mostDays), saved, mostDays, forGoodDays ?? mostDays]),
  ].sort((a, b) => a - b);
  return (
    <Form action={action}>
      <NativeSelect
        label="Keep positions for"
        maw="16rem"
        data={choices.map((choice) => ({ value: String(choice), label: spanOf(choice) }))}
        value={String(days)}
        onChange={({ target }) => setDays(Number(target.value))}
        {...action.field('days')}
      />
      {erases && (
        <Alert color="red">
          This erases {days === 0 ? `all your ${lost}` : `${lost} older than ${spanOf(days)}`}, for good.
        </Alert>
      )}
      {days === saved ? (
        <Text size="sm" c="dimmed">
          {[note, ...exceptions].join(' ')}
        </Text>
      ) : (
        <Button type="submit" color={erases ? 'red' : undefined} loading={action.isPending} mr="auto">
          {erases ? 'Save and erase' : 'Save'}
        </Button>
      )}
    </Form>
  );
}

export function KeepHistory(): ReactNode {
  const query = useQuery(historySettingsQuery);
  return (
    <Panel
      title="Location history"
      description="It draws your timeline, and explains near misses. Visits are kept whatever you choose, and so is a journal if you keep one."
    >
      <Loaded query={query}>{(settings) => <KeepForm {...settings} />}</Loaded>
    </Panel>
  );
}

function EraseForm({ close }: { close: () => void }): ReactNode {
  const action = useAction(
    ({ text, optional }: Fields) => {
      const time = (name: string): string => new Date(text(name)).toISOString();
      return body(
        api.POST('/api/v1/history/erase', {
          body: { from: time('from'), to: time('to'), undo: optional('undo') !== undefined },
        }),
      );
    },
    { refreshes: [OFF_RECORD_KEY] },
  );
  if (action.data) {
    return (
      <Stack>
        <Text size="sm" role="status">
          {action.data.note} {formatCount(action.data.visitsDeleted, 'visit')} went with it.
        </Text>
        <Button onClick={close}>Done</Button>
      </Stack>
    );
  }
  return (
    <DialogForm action={action} submit="Erase for good" danger close={close}>
      <Text size="sm">
        Times are in {Intl.DateTimeFormat().resolvedOptions().timeZone.replaceAll('_', ' ')}, as on this device.
      </Text>
      <TextInput label="From" type="datetime-local" max="9999-12-31T23:59" required {...action.field('from')} />
      <TextInput label="Until" type="datetime-local" max="9999-12-31T23:59" required {...action.field('to')} />
      <Checkbox
        name="undo"
        label="Also take down what was posted, where that is possible"
        description="Until a post is down, it shows as pending under Destinations."
      />
    </DialogForm>
  );
}

export function EraseRange(): ReactNode {
  return (
    <Panel
      title="Erase a stretch of time"
      description="Removes its positions, stays and near misses, and the visits that began in it."
      actions={
        <DialogButton label="Choose times" title="Erase a stretch of time">
          {(close) => <EraseForm close={close} />}
        </DialogButton>
      }
    />
  );
}
