import { Button, Checkbox, Group, Stack, Text } from '@mantine/core';
import { isUsablePosition } from '@sojourn/core/geo';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { api, body } from '../../api/client.ts';
import { DELIVERIES_KEY, VISITS_KEY } from '../../api/keys.ts';
import { focusPage } from '../../frame/page.tsx';
import { useAction } from '../../ui/action.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { VisitDeliveries } from '../destinations/delivery.tsx';
import { placeLink } from '../places/link.ts';
import { TagsField } from '../tags/tags-field.tsx';
import { Answers } from '../venues/answers.tsx';
import { NoteField } from '../venues/note-field.tsx';
import { ChangeVenue, MakePlace } from './change-venue.tsx';
import { Correct } from './correct.tsx';
import { timelineLink } from './link.ts';
import { isUnderWay, Merge } from './merge.tsx';
import type { Visit } from './queries.ts';
import { Split } from './split.tsx';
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

function EditNote({ visit, close }: { visit: Visit; close: () => void }): ReactNode {
  const { id, note, deliveries } = visit;
  const action = useAction(
    ({ text }: Fields) =>
      body(api.PATCH('/api/v1/checkins/{id}', { params: { path: { id } }, body: { note: text('note') } })),
    { refreshes: [VISITS_KEY], onDone: close },
  );
  const goesTo =
    deliveries.length > 0 &&
    'Any calendar or webhook that has this check-in gets it, as does any post that has yet to go.';
  return (
    <DialogForm action={action} submit="Save" close={close}>
      <NoteField defaultValue={note ?? ''} description={goesTo} rows={4} data-autofocus {...action.field('note')} />
    </DialogForm>
  );
}

function EditTags({ visit: { id, place, tags }, close }: { visit: Visit; close: () => void }): ReactNode {
  const [edited, setEdited] = useState(tags);
  const action = useAction<Fields>(
    () => body(api.PATCH('/api/v1/checkins/{id}', { params: { path: { id } }, body: { tags: edited } })),
    { refreshes: [VISITS_KEY], onDone: close },
  );
  const description = `For this visit alone. Any tags of ${place.name} apply too. Tags are sent nowhere.`;
  return (
    <DialogForm action={action} submit="Save" close={close}>
      <TagsField value={edited} onChange={setEdited} description={description} />
    </DialogForm>
  );
}

export function VisitDetails({ visit, linksToDay }: { visit: Visit; linksToDay: boolean }): ReactNode {
  const { number, status, place, note, automatic, deliveries } = visit;
  const [stands, isVenue] = [status === 'checked-in', place.kind === 'venue'];
  // An imported check-in may have no position, around which to find venues or draw a place.
  const isOnMap = stands && isVenue && isUsablePosition(place);
  const remarks = remarksOn(visit) || (deliveries.length === 0 && stands && 'It was sent nowhere.');
  const isFinished = stands && visit.origin !== 'trial' && !isUnderWay(visit);
  const verb = number === null ? 'Delete' : 'Undo';
  const dialog = (label: string, title: string, Content: typeof Undo): ReactNode => (
    <DialogButton size="xs" label={label} title={title}>
      {(close) => <Content visit={visit} close={close} />}
    </DialogButton>
  );
  return (
    <Stack gap="xs">
      {remarks && <Text size="sm">{remarks}</Text>}
      {status === 'asking' && <Answers visit={visit} />}
      <Group gap="xs">
        {stands && dialog(note ? 'Edit the note' : 'Add a note', `Your note on ${place.name}`, EditNote)}
        {stands && dialog('Tags', 'Tag this visit', EditTags)}
        {isOnMap &&
          dialog(automatic ? 'Confirm or change the venue' : 'Change the venue', 'Where was this?', ChangeVenue)}
        {(stands || !isVenue) && dialog('Correct', 'Correct this visit', Correct)}
        {isFinished && dialog('Merge', `Merge two visits to ${place.name}`, Merge)}
        {isFinished && Boolean(visit.duration) && dialog('Split', 'Split this visit', Split)}
        {isOnMap && dialog('Make it a place', `Make ${place.name} a place?`, MakePlace)}
        {dialog(verb, `${verb} ${place.name}?`, Undo)}
        {stands && (
          <Button component={Link} href={placeLink(place.id)} variant="default" size="xs">
            All visits here
          </Button>
        )}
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
