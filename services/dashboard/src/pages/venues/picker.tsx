import { Stack, Text, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { IconSearch } from '@tabler/icons-react';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { formatCount, formatDistance } from '../../format/amounts.ts';
import type { Fields } from '../../ui/form.tsx';
import { Credits } from './credits.tsx';
import { type Around, readNearby, type VenueChoice } from './queries.ts';
import classes from './venues.module.css';
import { categoryOf, type Guess } from './words.ts';

const TYPED = 'typed';
const MOST_SHOWN = 6;

export interface Option {
  id: string;
  name: string;
  detail?: string;
  credit?: string | null;
}

export function optionOf(guess: Guess): Option {
  const { id, name, credit, distance, source } = guess;
  const detail = [categoryOf(guess), formatDistance(distance), source === 'own' && 'one of yours'];
  return { id, name, credit, detail: detail.filter(Boolean).join(' · ') };
}

/** What the `VenuePicker` of a submitted form holds. */
export function chosenVenue({ text }: Fields): VenueChoice {
  return text('venue') === TYPED ? { name: text('venue.name') } : { id: text('venue') };
}

function Choice({ option, chosen, choose }: { option: Option } & Pick<PickerProps, 'chosen' | 'choose'>): ReactNode {
  const { id, name, detail } = option;
  return (
    <label className={classes.choice}>
      <input type="radio" name="venue" required value={id} checked={id === chosen} onChange={() => choose(id)} />
      <span>
        <Text span display="block" size="sm" fw={550}>
          {name}
        </Text>{' '}
        <Text span display="block" size="xs" c="dimmed">
          {detail}
        </Text>
      </span>
    </label>
  );
}

interface PickerProps {
  around: Around;
  /** Shown until the user searches, likeliest first. */
  offered: Option[];
  chosen: string | undefined;
  choose: (id: string) => void;
}

/** The choice that a `VenuePicker` starts with. It is taken once, so that a new guess never moves it. */
export function useChoice(offered: Option[], preselects = true): Pick<PickerProps, 'chosen' | 'choose'> {
  const [chosen, choose] = useState(offered[0] ? (preselects ? offered[0].id : undefined) : TYPED);
  return { chosen, choose };
}

/** The fields of a form that choose a venue: one of those offered, one found by name, or one typed in. */
export function VenuePicker({ around, offered, ...choice }: PickerProps): ReactNode {
  const [typed, setTyped] = useState('');
  const [search] = useDebouncedValue(typed.trim(), 250);
  const found = useQuery({
    queryKey: ['venues', around.lat, around.lon, search],
    queryFn: () => readNearby(around, search),
    enabled: search !== '',
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const results = search ? found.data?.map(optionOf) : undefined;
  const shown = results ?? offered.filter(({ id }, index) => index < MOST_SHOWN || id === choice.chosen);
  const outcome = results && (results.length > 0 ? `Found ${formatCount(results.length, 'venue')}.` : 'None nearby.');
  const other = { id: TYPED, name: shown.length > 0 ? 'None of these' : 'Give it a name' };
  return (
    <Stack gap={6}>
      <TextInput
        type="search"
        aria-label="Search nearby venues"
        placeholder="Search nearby venues"
        maxLength={100}
        leftSection={<IconSearch size={16} aria-hidden />}
        error={search && found.error?.message}
        onChange={({ target }) => setTyped(target.value)}
        // Enter would submit the form, and check in at whatever is chosen.
        onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
      />
      <Text size="xs" c="dimmed" role="status">
        {outcome}
      </Text>
      <fieldset className={classes.choices} aria-label="Venue">
        {[...shown, other].map((option) => (
          <Choice key={option.id} option={option} {...choice} />
        ))}
      </fieldset>
      {choice.chosen === TYPED && (
        <TextInput
          label="Name"
          name="venue.name"
          required
          pattern=".*\S.*"
          maxLength={200}
          defaultValue={typed.trim()}
        />
      )}
      <Credits venues={shown} />
    </Stack>
  );
}
