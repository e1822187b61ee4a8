import { Box, Checkbox, NativeSelect, Stack, Text } from '@mantine/core';
import { DEFAULT_RADIUS_METRES } from '@sojourn/core/geo';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api, body } from '../../../api/client.ts';
import { DESTINATIONS_KEY, PLACES_KEY, VISITS_KEY } from '../../../api/keys.ts';
import { formatCount } from '../../../format/amounts.ts';
import { useAction } from '../../../ui/action.ts';
import { DialogForm } from '../../../ui/dialog.tsx';
import type { Fields } from '../../../ui/form.tsx';
import { TagsField } from '../../tags/tags-field.tsx';
import { NightWarning, nightsIn, receivesPlace, setReceivesPlaces } from '../audience.tsx';
import { type Draft, draftOf } from '../editor/draft.ts';
import { announces, type Place } from '../modes.ts';
import { EarlierVisits, eraseIfAsked } from '../privacy/earlier-visits.tsx';
import { requireWarning, UncoverWarning } from '../privacy/uncovering.tsx';
import { checkinDestinationsQuery, nightsQuery } from '../queries.ts';
import { DurationField, HoursField, ModeField, RadiusField } from '../rule-fields.tsx';
import { TakeoverNote } from '../takeover-note.tsx';

type Rules = Pick<Draft, 'mode' | 'dwell' | 'cooldown' | 'hours'> & {
  radius: number;
  addTags: string[];
  removeTags: string[];
};
type DestinationSwitches = Record<string, boolean | undefined>;

const LABELS: Record<keyof Rules, string> = {
  mode: 'Change what happens on arrival',
  radius: 'Change the radius',
  dwell: 'Change the dwell',
  cooldown: 'Change the cooldown',
  hours: 'Change the hours',
  addTags: 'Add tags',
  removeTags: 'Remove tags',
};

function changed(place: Place, { mode = place.mode, radius = place.radius }: Partial<Rules>): Place {
  return { ...place, mode, radius: place.polygon ? undefined : radius };
}

function coversNewGround(before: Place, after: Place): boolean {
  return after.mode !== 'private' && (before.mode === 'private' || after.radius !== before.radius);
}

function Exposure({
  places,
  change,
  destinationSwitches,
}: {
  places: Place[];
  change: Partial<Rules>;
  destinationSwitches: DestinationSwitches;
}): ReactNode {
  const [destinations, nights] = [useQuery(checkinDestinationsQuery).data ?? [], useQuery(nightsQuery).data];
  const exposed = places
    .map((place) => changed(place, change))
    .filter((place) => announces(place) && nightsIn(place, nights) > 0)
    .filter(({ id }) =>
      destinations.some((each) => each.seenByOthers && (destinationSwitches[each.id] ?? receivesPlace(each, id))),
    );
  if (exposed.length === 0) return null;
  return <NightWarning>You spend nights at {exposed.map(({ name }) => name).join(', ')}.</NightWarning>;
}

async function changeAll(
  ids: string[],
  change: Partial<Rules>,
  destinationSwitches: DestinationSwitches,
): Promise<void> {
  const switchAll = (isOn: boolean): Promise<unknown> =>
    Promise.all(
      Object.keys(destinationSwitches).map(
        (id) => destinationSwitches[id] === isOn && setReceivesPlaces(id, ids, isOn),
      ),
    );
  await switchAll(false);
  await body(api.POST('/api/v1/places/change-many', { body: { ids, change } }));
  await switchAll(true);
}

export function ChangeMany({ places, close }: { places: Place[]; close: () => void }): ReactNode {
  const destinations = useQuery(checkinDestinationsQuery).data ?? [];
  const [change, setChange] = useState<Partial<Rules>>({});
  const [destinationSwitches, setDestinationSwitches] = useState<DestinationSwitches>({});
  const counted = formatCount(places.length, 'place');
  const ids = places.map(({ id }) => id);
  const placeEdit = { places, edit: (place: Place) => changed(place, change) };
  async function save(fields: Fields): Promise<void> {
    if (Object.values({ ...change, ...destinationSwitches }).every((value) => value === undefined))
      throw new Error('Choose something to change first.');
    await requireWarning(placeEdit);
    await changeAll(ids, change, destinationSwitches);
    await eraseIfAsked(ids, fields);
  }
  const action = useAction(save, {
    refreshes: [PLACES_KEY, DESTINATIONS_KEY, VISITS_KEY],
    says: `Changed ${counted}.`,
    onDone: close,
  });
  const first: Rules = {
    ...draftOf(places[0]),
    radius: places[0]?.radius ?? DEFAULT_RADIUS_METRES,
    addTags: [],
    removeTags: [],
  };

  function rule<Name extends keyof Rules>(
    name: Name,
    field: (props: { value: Rules[Name]; onChange: (value: Rules[Name]) => void }) => ReactNode,
  ): ReactNode {
    const value = change[name] as Rules[Name] | undefined;
    const onChange = (next?: Rules[Name]): void => setChange({ ...change, [name]: next });
    const isChanged = value !== undefined;
    return (
      <Stack gap="xs">
        <Checkbox
          label={LABELS[name]}
          checked={isChanged}
          onChange={() => onChange(isChanged ? undefined : first[name])}
        />
        {isChanged && <Box pl={{ xs: 32 }}>{field({ value, onChange })}</Box>}
      </Stack>
    );
  }

  return (
    <DialogForm action={action} submit={`Change ${counted}`} close={close}>
      <Text size="sm" c="dimmed">
        Whatever you leave stays as each place has it.
      </Text>
      {rule('mode', (props) => (
        <ModeField {...props} />
      ))}
      {change.mode === 'private' && <EarlierVisits ids={ids} />}
      {rule('radius', (props) => (
        <RadiusField {...props} description="Polygons keep their shape." />
      ))}
      {rule('dwell', (props) => (
        <DurationField {...props} {...action.field('change.dwell')} name="dwell" />
      ))}
      {rule('cooldown', (props) => (
        <DurationField {...props} {...action.field('change.cooldown')} name="cooldown" />
      ))}
      {rule('hours', (props) => (
        <HoursField {...props} />
      ))}
      {rule('addTags', (props) => (
        <TagsField {...props} label="Tags to add" />
      ))}
      {rule('removeTags', (props) => (
        <TagsField {...props} label="Tags to remove" />
      ))}
      {destinations.map(({ id, name, audience }) => (
        <NativeSelect
          key={id}
          label={name}
          description={audience}
          data={['Leave as it is', 'Send', 'Do not send']}
          onChange={({ currentTarget }) =>
            setDestinationSwitches({
              ...destinationSwitches,
              [id]: [undefined, true, false][currentTarget.selectedIndex],
            })
          }
        />
      ))}
      {places.some((place) => coversNewGround(place, changed(place, change))) && <TakeoverNote />}
      <UncoverWarning {...placeEdit} />
      <Exposure {...{ places, change, destinationSwitches }} />
    </DialogForm>
  );
}
