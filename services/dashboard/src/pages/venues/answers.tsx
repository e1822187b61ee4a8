import { Button, Group, Stack, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { focusPage } from '../../frame/page.tsx';
import { type Action, useAction } from '../../ui/action.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { notify, notifyFailure } from '../../ui/notify.ts';
import { audienceWords, useVenueAudience } from './audience.ts';
import { Credits } from './credits.tsx';
import { NoteField } from './note-field.tsx';
import { chosenVenue, optionOf, useChoice, VenuePicker } from './picker.tsx';
import { JOURNAL_KEYS, type VenueChoice } from './queries.ts';

type Visit = Schemas['Visit'];

interface Answer {
  yes: boolean;
  venue?: VenueChoice;
  note?: string;
}

const NEXT_BEST = 3;

function useAnswer<Input>({ id }: Visit, answerOf: (input: Input) => Answer): Action<Input, Visit> {
  return useAction(
    (input: Input) =>
      body(api.POST('/api/v1/questions/{id}/answer', { params: { path: { id } }, body: answerOf(input) })),
    {
      refreshes: JOURNAL_KEYS,
      onDone({ status, place }) {
        notify(`${status === 'checked-in' ? 'Checked in' : 'No check-in'} at ${place.name}.`);
        focusPage();
      },
    },
  );
}

function AnswerForm({ visit, goesTo, close }: { visit: Visit; goesTo: string; close: () => void }): ReactNode {
  const isVenue = visit.place.kind === 'venue';
  const offered = visit.venues.map(optionOf);
  const choice = useChoice(offered);
  const action = useAnswer(visit, (fields: Fields) => ({
    yes: true,
    venue: isVenue ? chosenVenue(fields) : undefined,
    note: fields.optional('note'),
  }));
  return (
    <DialogForm action={action} submit="Check in" close={close}>
      {isVenue && <VenuePicker around={visit.place} offered={offered} {...choice} />}
      <NoteField {...action.field('note')} />
      <Text size="sm">{goesTo}</Text>
    </DialogForm>
  );
}

/** The answers to an open question: yes, no, one of the next best venues, or any venue with a note. */
export function Answers({ visit }: { visit: Visit }): ReactNode {
  const { place, venues } = visit;
  const isVenue = place.kind === 'venue';
  const goesTo = audienceWords(useVenueAudience());
  const { mutate, isPending, variables } = useAnswer(visit, (answer: Answer) => answer);
  const others = venues.slice(1, 1 + NEXT_BEST);
  function answering(answer: Answer) {
    const isChosen = JSON.stringify(variables) === JSON.stringify(answer);
    const onClick = (): void => mutate(answer, { onError: notifyFailure });
    return { loading: isPending && isChosen, disabled: isPending && !isChosen, onClick };
  }
  return (
    <Stack gap="xs">
      <Group grow gap="xs">
        <Button variant="default" {...answering({ yes: false })}>
          No
        </Button>
        <Button {...answering({ yes: true })}>Yes, check in</Button>
      </Group>
      <Group gap={6}>
        {others.length > 0 && <Text size="sm">Or at</Text>}
        {others.map(({ id, name }) => (
          <Button
            key={id}
            size="xs"
            variant="default"
            aria-label={`Check in at ${name}`}
            {...answering({ yes: true, venue: { id } })}
          >
            {name}
          </Button>
        ))}
        <DialogButton
          size="xs"
          label={isVenue ? 'Elsewhere, or with a note' : 'With a note'}
          title={isVenue ? 'Where was this?' : `Check in at ${place.name}`}
        >
          {(close) => <AnswerForm {...{ visit, goesTo, close }} />}
        </DialogButton>
      </Group>
      <Text size="sm">{goesTo}</Text>
      <Credits venues={[place, ...others]} />
    </Stack>
  );
}
