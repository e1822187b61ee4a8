import { Group, Table, Text } from '@mantine/core';
import { type ReactNode, useMemo, useState } from 'react';
import { ApiError } from '../../api/client.ts';
import { GROUPS_KEY } from '../../api/keys.ts';
import { queryClient } from '../../api/query-client.ts';
import { formatDistance, formatDuration } from '../../format/amounts.ts';
import { formatWeekdays } from '../../format/days.ts';
import { formatDateTime } from '../../format/time.ts';
import { MapView } from '../../map/map-view.tsx';
import { useAction } from '../../ui/action.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { CHANGED_KEYS, changeSharing, type GroupPlace, type Household, readPlace } from './queries.ts';

function termsOf({ radius, dwell, cooldown, hours, timeZone }: GroupPlace): [name: string, value: string][] {
  const windows = hours?.map(({ days, from, to }) => `${from} to ${to} ${formatWeekdays(days)}`);
  return [
    ['Outline', radius === undefined ? 'The polygon on the map' : `A circle, ${formatDistance(radius)} in radius`],
    ['Dwell', dwell ? `An arrival counts after ${formatDuration(dwell)}` : 'None, so passing through can count'],
    ['Cooldown', cooldown ? `${formatDuration(cooldown)} before the next one counts` : 'None'],
    ['Hours', windows ? `Arrivals from ${windows.join(', or ')} (${timeZone})` : 'Arrivals at any time'],
  ];
}

function Terms({ place }: { place: GroupPlace }): ReactNode {
  const drawn = useMemo(() => [{ ...place, emphasised: true }], [place]);
  return (
    <>
      <MapView
        label={`Outline of ${place.name}`}
        inset
        height="14rem"
        places={drawn}
        fit={drawn}
        fitKey={place.version}
      />
      <Table fz="sm" horizontalSpacing={0} verticalSpacing={4}>
        <Table.Tbody>
          {termsOf(place).map(([name, value]) => (
            <Table.Tr key={name}>
              <Table.Th scope="row" w="5.5rem" style={{ verticalAlign: 'top' }}>
                {name}
              </Table.Th>
              <Table.Td>{value}</Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </>
  );
}

type AgreementProps = Household & { place: GroupPlace };

function Agreement({ group, sharing, place, close }: AgreementProps & { close: () => void }): ReactNode {
  // Fixed, so that neither the outline nor the button changes under the member's finger.
  const [shown, show] = useState(place);
  const [since] = useState(sharing.since[place.id]);
  async function agree(): Promise<void> {
    try {
      await changeSharing(group.id, { agreeTo: shown });
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 409) throw error;
      const current = await readPlace(group.id, shown.id);
      void queryClient.invalidateQueries({ queryKey: GROUPS_KEY });
      if (current.version === shown.version) throw error;
      show(current);
      throw new Error(
        `${shown.name} was changed while you were looking, so you have not agreed. This is how it is now.`,
      );
    }
  }
  const action = useAction<Fields>(() => (since ? changeSharing(group.id, { decline: place.id }) : agree()), {
    refreshes: CHANGED_KEYS,
    onDone: close,
  });
  return (
    <DialogForm
      action={action}
      submit={since ? 'Stop sharing' : 'Share this place'}
      danger={Boolean(since)}
      close={close}
    >
      <Terms place={shown} />
      <Text size="sm">
        {since
          ? `You agreed on ${formatDateTime(since)}. If you stop, what was told already stays until you leave the group.`
          : `If you agree, everyone in ${group.name}, its destinations and any app with a key to it can learn when you arrive here and when you leave, from now on. If any of these terms changes, your agreement ends.`}
      </Text>
    </DialogForm>
  );
}

/** Opens a place's terms on a map, to agree to them or to stop sharing it. */
export function ReviewButton({ children, ...props }: AgreementProps & { children?: ReactNode }): ReactNode {
  const { place, sharing } = props;
  return (
    <Group gap="xs" flex="none">
      {children}
      <DialogButton
        size="xs"
        variant={sharing.places.includes(place.id) ? 'default' : 'filled'}
        label="Review"
        aria-label={`Review ${place.name}`}
        title={place.name}
      >
        {(close) => <Agreement {...props} close={close} />}
      </DialogButton>
    </Group>
  );
}
