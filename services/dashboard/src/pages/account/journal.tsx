import { Button, List, Modal, Radio, Stack, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { ApiError } from '../../api/client.ts';
import { queryClient } from '../../api/query-client.ts';
import { useMe } from '../../api/session.ts';
import { formatCount } from '../../format/amounts.ts';
import { useAction } from '../../ui/action.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { notifyFailure } from '../../ui/notify.ts';
import { Panel } from '../../ui/panel.tsx';
import { SavedSwitch } from '../../ui/saved-switch.tsx';
import { Loaded } from '../../ui/states.tsx';
import { PushSwitch } from '../destinations/push-switch.tsx';
import { type JournalSettings, journalQuery, saveJournal } from '../journal/queries.ts';
import { withoutJournal } from '../journal/question.tsx';

const MODES: Record<JournalSettings['elsewhere'], { label: string; description: string }> = {
  record: { label: 'Record only', description: 'Nothing is asked or sent. You can name a stay on Timeline.' },
  ask: { label: 'Ask me', description: 'Where a likely venue is known, a question offers it, and your yes checks in.' },
  sure: {
    label: 'Check in when sure',
    description:
      'When unsure, or at a venue that is new to you, it asks. A destination that others see still waits for your yes.',
  },
};

function StopKeeping({ close }: { close: () => void }): ReactNode {
  const { historyDays } = useMe();
  const { data } = useQuery({ ...journalQuery, refetchOnMount: 'always' });
  const going = data?.staysPastHistory ?? 0;
  async function stop(): Promise<void> {
    const current = await queryClient.fetchQuery({ ...journalQuery, staleTime: 0 });
    if (current.staysPastHistory > going)
      throw new ApiError(409, { message: 'The number has grown. Nothing is erased yet.' });
    await saveJournal({ keep: false });
  }
  const action = useAction<Fields>(stop, { says: 'You no longer keep a journal.', onDone: close });
  return (
    <DialogForm
      action={action}
      submit={going > 0 ? 'Stop and erase' : 'Stop keeping it'}
      danger={going > 0}
      close={close}
    >
      <Text size="sm" fw={550}>
        {going > 0 ? `This erases ${formatCount(going, 'stay')} now, for good.` : 'No stay is erased now.'}
      </Text>
      <Text size="sm">
        From then on, {withoutJournal(historyDays)}. Your visits are kept, but one outside its place’s hours counts as a
        stay.
      </Text>
    </DialogForm>
  );
}

export function KeepJournal(): ReactNode {
  const { historyDays } = useMe();
  const query = useQuery(journalQuery);
  const [isStopping, setStopping] = useState(false);
  const close = (): void => setStopping(false);
  return (
    <Panel title="Your journal" description="Your stays away from your places, which you have not named.">
      <Loaded query={query}>
        {({ keep }) => (
          <SavedSwitch
            label="Keep my journal for good"
            description={`Without it, ${withoutJournal(historyDays)}.`}
            checked={keep === true}
            save={async (on) => (on ? saveJournal({ keep: true }) : setStopping(true))}
          />
        )}
      </Loaded>
      <Modal opened={isStopping} onClose={close} title="Stop keeping your journal?">
        <StopKeeping close={close} />
      </Modal>
    </Panel>
  );
}

export function StaysElsewhere(): ReactNode {
  const query = useQuery(journalQuery);
  const action = useAction((elsewhere: JournalSettings['elsewhere']) => saveJournal({ elsewhere }), { says: 'Saved.' });
  return (
    <Panel title="Stays elsewhere" description="What happens once you have stayed 5 minutes away from your places.">
      <Loaded query={query}>
        {({ elsewhere }) => (
          <Radio.Group
            aria-label="Stays elsewhere"
            value={action.isPending ? action.variables : elsewhere}
            onChange={(mode) => action.isPending || action.mutate(mode as typeof elsewhere, { onError: notifyFailure })}
          >
            <Stack gap="sm">
              {Object.entries(MODES).map(([mode, words]) => (
                <Radio key={mode} value={mode} {...words} />
              ))}
            </Stack>
          </Radio.Group>
        )}
      </Loaded>
      <PushSwitch />
    </Panel>
  );
}

function AllowLookUp({ provider, close }: { provider: string; close: () => void }): ReactNode {
  const action = useAction<Fields>(() => saveJournal({ lookUp: true }), { onDone: close });
  return (
    <DialogForm action={action} submit="Allow look-ups" close={close}>
      <List size="sm" spacing="xs">
        <List.Item>
          {provider} learns roughly where you stay, and when Sojourn asked. Over time, that can show where you live and
          work.
        </List.Item>
        <List.Item>It sees this server’s address. Your name and your account are not sent.</List.Item>
        <List.Item>It is never asked about a spot near one of your private places.</List.Item>
      </List>
    </DialogForm>
  );
}

export function LookUp(): ReactNode {
  const { data } = useQuery(journalQuery);
  const stop = useAction(() => saveJournal({ lookUp: false }), { says: 'Look-ups are off.' });
  if (!data?.lookUpProvider) return null;
  const { lookUp, lookUpProvider: provider } = data;
  return (
    <Panel
      title="Look up venues"
      description={
        lookUp
          ? `On. ${provider} is asked for the venues around your stays, and so learns roughly where you stay.`
          : `Off. Names come from your own venues and this server’s catalogue. ${provider} may know more.`
      }
      actions={
        lookUp ? (
          <Button
            variant="default"
            loading={stop.isPending}
            onClick={() => stop.mutate(undefined, { onError: notifyFailure })}
          >
            Turn off
          </Button>
        ) : (
          <DialogButton label="Turn on" title={`Ask ${provider} for venues?`}>
            {(close) => <AllowLookUp provider={provider} close={close} />}
          </DialogButton>
        )
      }
    />
  );
}
