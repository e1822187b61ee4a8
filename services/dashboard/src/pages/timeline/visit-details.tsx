import { Button, Checkbox, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { api, body } from '../../api/client.ts';
import { DELIVERIES_KEY, VISITS_KEY } from '../../api/keys.ts';
import { focusPage } from '../../frame/page.tsx';
import { useAction } from '../../ui/action.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { VisitDeliveries } from '../destinations/delivery.tsx';
import { Correct } from './correct.tsx';
import { timelineLink } from './link.ts';
import type { Visit } from './queries.ts';
import { remarksOn } from './visit-words.ts';

function Undo({ visit: { id, number, deliveries }, close }: { visit: Visit; close: () => void }): ReactNode {
  const posted = deliveries.filter(
    ({ event, state, actions }) =>
      event === 'arrival' &&
      (['sent', 'unknown'].includes(state) || (state === 'dismissed' && actions.includes('undo'))),
  );
  const namesWhere = (canUndo: boolean): string =>
    new Intl.ListFormat('en-GB').format(
      posted.filter(({ actions }) => actions.includes('undo') === canUndo).map(({ destination }) => destination.name),
    );
  const [removable, lasting] = [namesWhere(true), namesWhere(false)];
  const action = useAction(
    ({ optional }: Fields) => {
      // A post that goes out while this is open is taken down too.
      const query = { undo: String(!optional('keep')) };
      return body(api.DELETE('/api/v1/checkins/{id}', { params: { path: { id }, query } }));
    },
    { refreshes: [VISITS_KEY, DELIVERIES_KEY], says: 'It is gone from your timeline.', onDone: focusPage },
  );
  return (
    <DialogForm action={action} submit={number === null ? 'Delete visit' : 'Undo check-in'} danger close={close}>
      <Text size="sm">
        It leaves your timeline for good, and nothing more is sent.
        {number !== null && ` Number ${number} is not used again.`}
        {removable &&
          ` Sojourn will try to take it down from ${removable}. Until that succeeds, it shows as pending under Destinations.`}
      </Text>
      {lasting && <Notice tone="warning">What went to {lasting} cannot be taken back from here.</Notice>}
      {removable && <Checkbox name="keep" label="Leave the posts up, and only delete it here" />}
    </DialogForm>
  );
}

function Answers({ id }: Visit): ReactNode {
  return [true, false].map((yes) => (
    <ActionButton
      key={String(yes)}
      size="xs"
      variant={yes ? 'filled' : 'default'}
      run={() => body(api.POST('/api/v1/questions/{id}/answer', { params: { path: { id } }, body: { yes } }))}
      refreshes={[VISITS_KEY]}
    >
      {yes ? 'Yes, check in' : 'No'}
    </ActionButton>
  ));
}

export function VisitDetails({ visit, linksToDay }: { visit: Visit; linksToDay: boolean }): ReactNode {
  const { number, status, place, deliveries } = visit;
  const remarks = remarksOn(visit) || (deliveries.length === 0 && status === 'checked-in' && 'It was sent nowhere.');
  const verb = number === null ? 'Delete' : 'Undo';
  return (
    <Stack gap="xs">
      {remarks && <Text size="sm">{remarks}</Text>}
      <Group gap="xs">
        {status === 'asking' && <Answers {...visit} />}
        <DialogButton size="xs" label="Correct" title="Correct this visit">
          {(close) => <Correct visit={visit} close={close} />}
        </DialogButton>
        <DialogButton size="xs" label={verb} title={`${verb} ${place.name}?`}>
          {(close) => <Undo visit={visit} close={close} />}
        </DialogButton>
        {linksToDay && (
          <Button component={Link} href={timelineLink(visit)} variant="default" size="xs">
            Show that day
          </Button>
        )}
      </Group>
      <VisitDeliveries visit={visit} deliveries={deliveries} />
    </Stack>
  );
}
