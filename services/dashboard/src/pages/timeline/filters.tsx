import { Button, CloseButton, Group, TextInput } from '@mantine/core';
import { IconSearch, IconX } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { placesQuery } from '../places/queries.ts';
import { countryOf } from '../venues/country.ts';
import type { Filter, Found } from './search.ts';

interface FiltersProps {
  filter: Filter;
  found: Found[] | undefined;
  /** Null removes one. */
  change: (changes: Partial<Record<keyof Filter, string | null>>) => void;
  end: () => void;
}

function DateField({
  label,
  value = '',
  onChange,
}: {
  label: string;
  value?: string;
  onChange: (date: string | null) => void;
}): ReactNode {
  // Kept apart from the filter, as a half-typed date is not valid yet.
  const [typed, setTyped] = useState<string>();
  return (
    <TextInput
      type="date"
      size="xs"
      label={label}
      value={typed ?? value}
      onBlur={() => setTyped(undefined)}
      onChange={({ target }) => {
        setTyped(target.value);
        if (/^([12]\d{3}-|$)/.test(target.value)) onChange(target.value || null);
      }}
    />
  );
}

/** The words, the dates, and whatever else a link has narrowed the list by. */
export function Filters({ filter, found, change, end }: FiltersProps): ReactNode {
  const { search = '', from, to, placeId, tag, category, town, country } = filter;
  const place = useQuery(placesQuery).data?.find(({ id }) => id === placeId);
  const visited = found?.find((one) => one.kind === 'visit')?.visit.place;
  const chips = [
    ['placeId', placeId && ((place ?? visited)?.name ?? 'One place')],
    ['tag', tag && `Tag: ${tag}`],
    ['category', category && `Category: ${category}`],
    ['town', town],
    ['country', country && /^[A-Z]{2}$/.test(country) ? countryOf(country) : country],
  ].filter(([, words]) => words) as [keyof Filter, string][];
  return (
    <>
      <TextInput
        aria-label="Search all visits"
        placeholder="A name, note, tag, town or country"
        autoFocus={Object.keys(filter).length === 0}
        maxLength={200}
        defaultValue={search}
        leftSection={<IconSearch size={18} aria-hidden />}
        rightSection={<CloseButton aria-label="End the search" onClick={end} />}
        onChange={({ target }) => change({ search: target.value })}
        onKeyDown={({ key }) => key === 'Escape' && end()}
      />
      <Group gap="xs" grow wrap="nowrap">
        <DateField label="From" value={from} onChange={(date) => change({ from: date })} />
        <DateField label="To" value={to} onChange={(date) => change({ to: date })} />
      </Group>
      {chips.length > 0 && (
        <Group gap={6}>
          {chips.map(([name, words]) => (
            <Button
              key={name}
              variant="light"
              size="compact-sm"
              maw="100%"
              aria-label={`Remove the filter ${words}`}
              rightSection={<IconX size={14} aria-hidden />}
              onClick={() => change({ [name]: null })}
            >
              {words}
            </Button>
          ))}
        </Group>
      )}
    </>
  );
}
