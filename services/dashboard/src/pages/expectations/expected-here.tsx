import { Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body } from '../../api/client.ts';
import { Section } from '../../map/map-page.tsx';
import { DialogButton } from '../../ui/dialog.tsx';
import { Rows } from '../../ui/panel.tsx';
import type { Place } from '../places/modes.ts';
import { expectationsQuery } from './queries.ts';
import { ExpectationRow } from './row.tsx';
import { ScheduleForm } from './schedule-form.tsx';

/** When the user is expected at one of their places. At a group's place, new ones are set on the group's page. */
export function ExpectedHere({ place }: { place: Place }): ReactNode {
  const here = useQuery(expectationsQuery()).data?.items.filter(({ placeId }) => placeId === place.id) ?? [];
  const mayAdd = !place.group && place.mode !== 'private';
  if (!mayAdd && here.length === 0) return null;
  const add = mayAdd && (
    <DialogButton size="xs" label="Expect me here" title={`Expect me at ${place.name}`}>
      {(close) => (
        <ScheduleForm
          timeZone={place.timeZone}
          close={close}
          save={(schedule) => body(api.POST('/api/v1/expectations', { body: { placeId: place.id, ...schedule } }))}
        >
          <Text size="sm">
            If you have not arrived by then, you get a notice, in Sojourn and wherever your questions and faults go.
          </Text>
        </ScheduleForm>
      )}
    </DialogButton>
  );
  return (
    <Section title="Expected arrivals" action={add}>
      {here.length > 0 && (
        <Rows>
          {here.map((expectation) => (
            <ExpectationRow key={expectation.id} expectation={expectation} />
          ))}
        </Rows>
      )}
    </Section>
  );
}
