import { Button, type ButtonProps, Group, Text } from '@mantine/core';
import { IconCheck, IconSend } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { HISTORY_KEY } from '../../api/keys.ts';
import { type Action, useAction } from '../../ui/action.ts';
import { type Fields, Form } from '../../ui/form.tsx';
import { notify, notifyFailure } from '../../ui/notify.ts';
import { Loading } from '../../ui/states.tsx';
import { audienceWords, useStayAudience } from './audience.ts';
import { NoteField } from './note-field.tsx';
import { chosenVenue, optionOf, useChoice, VenuePicker } from './picker.tsx';
import { JOURNAL_KEYS, type VenueChoice } from './queries.ts';
import type { Guess, Stay } from './words.ts';

export type Confirmed = Pick<Schemas['Visit'], 'id' | 'place'> & { otherStays: number };

interface ConfirmProps {
  stay: Stay;
  /** Called once the stay has made way for its visit, and so after this component has gone. */
  onConfirmed: (visit: Confirmed) => void;
}

function useConfirm<Input>(
  { stay: { id }, onConfirmed }: ConfirmProps,
  choiceOf: (input: Input) => { venue: VenueChoice; note?: string },
): Action<Input, Confirmed> {
  return useAction(
    (input: Input) => body(api.POST('/api/v1/stays/{id}/checkin', { params: { path: { id } }, body: choiceOf(input) })),
    {
      refreshes: JOURNAL_KEYS,
      onDone(visit) {
        notify(`Checked in at ${visit.place.name}.`);
        onConfirmed(visit);
      },
    },
  );
}

type GuessButtonProps = ConfirmProps & ButtonProps & { guess: Guess; 'aria-label'?: string };

/** Checks in at the guess with one tap. Its parent says where that goes, and it waits until that is known. */
export function GuessButton({ stay, onConfirmed, guess, ...button }: GuessButtonProps): ReactNode {
  const audience = useStayAudience(stay);
  const { mutate, isPending } = useConfirm({ stay, onConfirmed }, (id: string) => ({ venue: { id } }));
  const Picture = audience ? IconSend : IconCheck;
  return (
    <Button
      {...button}
      leftSection={<Picture size={16} aria-hidden />}
      disabled={audience === undefined}
      loading={isPending}
      onClick={() => mutate(guess.id, { onError: notifyFailure })}
    />
  );
}

function StayForm(props: ConfirmProps): ReactNode {
  const offered = props.stay.venues.map(optionOf);
  const action = useConfirm(props, (fields: Fields) => ({ venue: chosenVenue(fields), note: fields.optional('note') }));
  return (
    <Form action={action}>
      <VenuePicker around={props.stay} offered={offered} {...useChoice(offered)} />
      <NoteField {...action.field('note')} />
      <Group justify="space-between" gap="xs">
        <Text size="sm" flex="1 1 8rem">
          {audienceWords(useStayAudience(props.stay))}
        </Text>
        <Button type="submit" loading={action.isPending}>
          Check in
        </Button>
      </Group>
    </Form>
  );
}

/** Checks in at any venue, with a note. It reads the stay afresh, as only that asks the look-up for more venues. */
export function ConfirmStay({ stay, onConfirmed }: ConfirmProps): ReactNode {
  const { data, isPending } = useQuery({
    queryKey: [...HISTORY_KEY, 'stay', stay.id],
    queryFn: ({ signal }) => body(api.GET('/api/v1/stays/{id}', { params: { path: { id: stay.id } }, signal })),
    refetchOnWindowFocus: false,
    retry: false,
    gcTime: 0,
  });
  return isPending ? <Loading /> : <StayForm stay={data ?? stay} onConfirmed={onConfirmed} />;
}
