import { Text } from '@mantine/core';
import { useDebouncedState } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { GROUPS_KEY } from '../../api/keys.ts';
import { Problem } from '../../ui/form.tsx';
import { SearchField } from '../../ui/search-field.tsx';
import { PlaceSelect } from '../places/place-select.tsx';
import { type GroupPlace, type Household, LISTED_PLACES, readPlaces } from './queries.ts';

const MOST_CHARACTERS = 100;

export interface PlaceSearch extends Pick<Household, 'places' | 'hasMorePlaces'> {
  /** The words that `places` were found by: '' for none. */
  words: string;
  error: Error | null;
  search(text: string): void;
}

/** A group can have too many places to load, so the server searches them. Until then, the household's are given. */
export function usePlaceSearch({ group, places, hasMorePlaces }: Household): PlaceSearch {
  const [words, setWords] = useDebouncedState('', 250);
  const { data, error } = useQuery({
    queryKey: [...GROUPS_KEY, group.id, 'places', words],
    async queryFn({ signal }) {
      const { items, next } = await readPlaces(group.id, { search: words, limit: LISTED_PLACES }, signal);
      return { words, places: items, hasMorePlaces: next !== null };
    },
    enabled: words !== '',
    placeholderData: keepPreviousData,
  });
  const found = (words && data) || { words: '', places, hasMorePlaces };
  return { ...found, error, search: (text) => setWords(text.trim().slice(0, MOST_CHARACTERS)) };
}

export function PlaceSearchField({ words, places, hasMorePlaces, error, search }: PlaceSearch): ReactNode {
  const more = words ? 'More places match than are listed.' : 'Only some places are listed.';
  const note = hasMorePlaces ? more : words && places.length === 0 && 'No place matches.';
  return (
    <div>
      <SearchField label="Search the group’s places" maxLength={MOST_CHARACTERS} onChange={search} />
      <Text size="sm" c="dimmed" mt={note ? 6 : 0} role="status">
        {note}
      </Text>
      {error && <Problem>The search failed. {error.message}</Problem>}
    </div>
  );
}

/** Lists the group's places, beneath a search where they are too many to list. */
export function SearchablePlaces(props: Household & { children: (places: GroupPlace[]) => ReactNode }): ReactNode {
  const found = usePlaceSearch(props);
  return (
    <>
      {(props.hasMorePlaces || found.words) && <PlaceSearchField {...found} />}
      {props.children(found.places)}
    </>
  );
}

interface SelectProps extends Household {
  value: GroupPlace | undefined;
  onChange: (place: GroupPlace | undefined) => void;
}

export function GroupPlaceSelect({ value, onChange, ...household }: SelectProps): ReactNode {
  const { places, error, search } = usePlaceSearch(household);
  // The chosen place must stay an option, or the field would be emptied.
  const options = value && !places.some(({ id }) => id === value.id) ? [...places, value] : places;
  return (
    <PlaceSelect
      places={options}
      value={value?.id ?? null}
      onChange={(id) => onChange(options.find((place) => place.id === id))}
      onSearch={household.hasMorePlaces ? (text) => search(text === value?.name ? '' : text) : undefined}
      description={household.hasMorePlaces && 'Type to search them all.'}
      error={error?.message}
    />
  );
}
