import { Button, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { focusPage } from '../../frame/page.tsx';
import { type Action, useAction } from '../../ui/action.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { notify, notifyFailure } from '../../ui/notify.ts';
import { audienceWords, useAudience } from './audience.ts';
import type { Confirmed } from './confirm-stay.tsx';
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

interface QuestionProps {
  visit: Visit;
  onConfirmed?: (visit: Confirmed) => void;
}

function useAnswer<Input>(
  { visit: { id }, onConfirmed }: QuestionProps,
  answerOf: (input: Input) => Answer,
): Action<Input, Confirmed & Visit> {
  return useAction(
    (input: Input) =>
      body(api.POST('/api/v1/questions/{id}/answer', { params: { path: { id } }, body: answerOf(input) })),
    {
      refreshes: JOURNAL_KEYS,
      onDone(visit) {
        const { status, place } = visit;
        notify(`${status === 'checked-in' ? 'Checked in' : 'No check-in'} at ${place.name}.`);
        focusPage();
        onConfirmed?.(visit);
      },
    },
  );
}

function AnswerForm({ goesTo, close, ...question }: QuestionProps & { goesTo: string; close: () => void }): ReactNode {
  const { visit } = question;
  const isVenue = visit.place.kind === 'venue';
  const offered = visit.venues.map(optionOf);
  const choice = useChoice(offered);
  const action = useAnswer(question, (fields: Fields) => ({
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
export function Answers(question: QuestionProps): ReactNode {
  const { place, venues, leftAt, late } = question.visit;
  const isVenue = place.kind === 'venue';
  const goesTo = audienceWords(
    useAudience({ placeId: isVenue ? undefined : place.id, isOver: leftAt !== null || late, isAsked: true }),
  );
  const { mutate, isPending, variables } = useAnswer(question, (answer: Answer) => answer);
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
          {(close) => <AnswerForm {...question} {...{ goesTo, close }} />}
        </DialogButton>
      </Group>
      <Text size="sm">{goesTo}</Text>
      <Credits venues={[place, ...others]} />
    </Stack>
  );
}
