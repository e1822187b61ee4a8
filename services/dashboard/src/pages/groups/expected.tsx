import { NativeSelect, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api, body } from '../../api/client.ts';
import { useMe } from '../../api/session.ts';
import { DialogButton } from '../../ui/dialog.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Panel } from '../../ui/panel.tsx';
import { LoadedRows } from '../../ui/states.tsx';
import { type Expectation, expectationsQuery } from '../expectations/queries.ts';
import { ExpectationRow } from '../expectations/row.tsx';
import { ScheduleForm } from '../expectations/schedule-form.tsx';
import { followingQuery } from './following.tsx';
import { GroupPlaceSelect } from './place-search.tsx';
import { type Household, inGroup, nameOf } from './queries.ts';

function NewExpectation({ close, ...household }: Household & { close: () => void }): ReactNode {
  const { group, members, places } = household;
  const me = useMe();
  const first = members.find(({ id }) => id !== me.id);
  const [userId, setUserId] = useState(first?.id ?? me.id);
  const [place, setPlace] = useState(places.find(({ id }) => first?.places.includes(id)) ?? places[0]);
  const placeId = place?.id ?? '';
  const isShared = members.some(({ id, places }) => id === userId && places.includes(placeId));
  const params = inGroup(group.id);
  return (
    <ScheduleForm
      timeZone={place?.timeZone}
      close={close}
      save={(schedule) =>
        body(api.POST('/api/v1/groups/{groupId}/expectations', { params, body: { userId, placeId, ...schedule } }))
      }
    >
      <Text size="sm">
        {userId === me.id
          ? 'If you have not arrived by then, those who follow you there are told.'
          : 'They are told that you expect them, and you will follow their arrivals there.'}
      </Text>
      <NativeSelect
        label="Who"
        data={members.map(({ id, name }) => ({ value: id, label: name }))}
        value={userId}
        onChange={({ target }) => setUserId(target.value)}
      />
      <GroupPlaceSelect {...household} value={place} onChange={setPlace} />
      {!isShared && (
        <Notice tone="warning">It will not run until {userId === me.id ? 'you' : 'they'} share this place.</Notice>
      )}
    </ScheduleForm>
  );
}

export function Expected(household: Household): ReactNode {
  const { group, members, places } = household;
  const me = useMe();
  const follows = useQuery(followingQuery(group.id)).data?.follows;
  function noteOn({ userId, placeId, setBy }: Expectation): string {
    const isUnheard = userId !== me.id && follows?.every((one) => one.userId !== userId || one.placeId !== placeId);
    const setter = setBy === me.id ? 'You' : nameOf(members, setBy);
    return `${setter} set it.${isUnheard ? ' You do not follow them there, so you would not be told.' : ''}`;
  }
  return (
    <Panel
      title="Expected arrivals"
      description="If someone has not arrived in time, those who follow them there are told. The message never says where they are."
      actions={
        <DialogButton label="Expect someone" title="Expect someone" disabled={places.length === 0}>
          {(close) => <NewExpectation {...household} close={close} />}
        </DialogButton>
      }
    >
      <LoadedRows query={useQuery(expectationsQuery(group.id))}>
        {(one) => (
          <ExpectationRow key={one.id} expectation={one} person={nameOf(members, one.userId)} note={noteOn(one)} />
        )}
      </LoadedRows>
    </Panel>
  );
}
