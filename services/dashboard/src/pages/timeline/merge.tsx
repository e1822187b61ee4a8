import { Radio, Stack, Text } from '@mantine/core';
import { DAY } from '@sojourn/core/time';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api, body } from '../../api/client.ts';
import { DELIVERIES_KEY, VISITS_KEY } from '../../api/keys.ts';
import { formatStay } from '../../format/amounts.ts';
import { focusPage } from '../../frame/page.tsx';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Loaded } from '../../ui/states.tsx';
import type { Visit } from './queries.ts';
import { spanOfVisit } from './visit-words.ts';

interface MergeProps {
  visit: Visit;
  close: () => void;
}

function endOf({ arrivedAt, leftAt }: Visit): number {
  return Date.parse(leftAt ?? arrivedAt);
}

function secondsBetween(a: Visit, b: Visit): number {
  return Math.max(0, Date.parse(a.arrivedAt) - endOf(b), Date.parse(b.arrivedAt) - endOf(a)) / 1000;
}

export function isUnderWay({ leftAt, origin }: Visit): boolean {
  return leftAt === null && origin === 'detected';
}

/** The visits to the same place just before and after it, within a day. */
async function readNeighbours(visit: Visit): Promise<Visit[]> {
  const from = new Date(Date.parse(visit.arrivedAt) - DAY).toISOString();
  const query = { placeId: visit.place.id, from, to: new Date(endOf(visit) + DAY).toISOString(), limit: 500 };
  const { items } = await body(api.GET('/api/v1/visits', { params: { query } }));
  const standing = items.filter(({ status, origin }) => status === 'checked-in' && origin !== 'trial');
  const index = standing.findIndex(({ id }) => id === visit.id);
  return index < 0 ? [] : [standing[index + 1], standing[index - 1]].filter((other) => other !== undefined);
}

function consequencesOf(visit: Visit, other: Visit): string {
  const [apart, pair] = [secondsBetween(visit, other), [visit, other]];
  const sent = pair.filter(({ logOnly }) => !logOnly).length;
  return [
    apart > 0 && `The ${formatStay(apart)} between them will count as time there.`,
    pair.every(({ number }) => number !== null) && 'One of the two numbers is not used again.',
    sent === 0 ? 'Nothing is sent.' : 'Calendars and webhooks get the correction. Other posts stay as they are.',
    sent === 2 && 'Those of the number that goes can then no longer be taken down from here.',
  ]
    .filter(Boolean)
    .join(' ');
}

function MergeForm({ visit, neighbours, close }: MergeProps & { neighbours: Visit[] }): ReactNode {
  const finished = neighbours.filter((other) => !isUnderWay(other));
  const [nearest] = finished.toSorted((a, b) => secondsBetween(visit, a) - secondsBetween(visit, b));
  const [visitId, choose] = useState(nearest?.id ?? '');
  const chosen = finished.find(({ id }) => id === visitId);
  const action = useAction<Fields, Visit>(
    () => body(api.POST('/api/v1/visits/{id}/merge', { params: { path: { id: visit.id } }, body: { visitId } })),
    {
      refreshes: [VISITS_KEY, DELIVERIES_KEY],
      says: 'They are one visit now.',
      onDone: ({ id }) => (id === visit.id ? close() : focusPage()),
    },
  );
  if (!nearest)
    return (
      <Text size="sm">
        {neighbours.length > 0
          ? 'The next visit there is still under way. You can merge them once it has ended.'
          : 'You have no other visit there within a day of this one.'}
      </Text>
    );
  return (
    <DialogForm action={action} submit="Merge visits" close={close}>
      <Radio.Group label="Merge it with" value={visitId} onChange={choose}>
        <Stack gap="xs" mt="xs">
          {neighbours.map((other) => (
            <Radio
              key={other.id}
              value={other.id}
              label={other.arrivedAt < visit.arrivedAt ? 'The visit before' : 'The visit after'}
              description={isUnderWay(other) ? 'Still under way' : spanOfVisit(other, {})}
              disabled={isUnderWay(other)}
            />
          ))}
        </Stack>
      </Radio.Group>
      {chosen && (
        <Text size="sm" c="dimmed">
          {consequencesOf(visit, chosen)}
        </Text>
      )}
    </DialogForm>
  );
}

export function Merge({ visit, close }: MergeProps): ReactNode {
  // Not under `VISITS_KEY`: the merge refreshes that, and would take the form away before it had finished.
  const neighbours = useQuery({
    queryKey: ['neighbours', visit.id],
    queryFn: () => readNeighbours(visit),
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  return <Loaded query={neighbours}>{(found) => <MergeForm {...{ visit, close }} neighbours={found} />}</Loaded>;
}
