import { ActionIcon, Anchor, Combobox, Loader, Text, TextInput, useCombobox } from '@mantine/core';
import type { Position } from '@sojourn/core/geo';
import { IconCurrentLocation, IconSearch } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { useInstallation } from '../api/session.ts';
import { type Found, readPosition } from './read-position.ts';
import { currentPosition, searchPlaces } from './search.ts';

interface Suggestions {
  options: { name: string; address: string; found?: Found }[];
  /** Shown when there are no options. */
  note?: string;
  isBusy?: boolean;
  isSearch?: boolean;
  search?: () => void;
}

/**
 * The search provider asks for fair use, so a search is sent only when the user asks for it, and its results are
 * cached.
 */
function useSuggestions(text: string, near: Position | undefined): Suggestions {
  const { searchUrl } = useInstallation();
  const { data, isError, isFetching, refetch } = useQuery({
    queryKey: ['search', text],
    queryFn: () => searchPlaces(searchUrl ?? '', text, near),
    enabled: false,
  });
  const reading = readPosition(text);
  if (reading && 'problem' in reading) return { options: [], note: reading.problem };
  if (reading) {
    const address = `${reading.lat.toFixed(5)}, ${reading.lon.toFixed(5)}`;
    return { options: [{ name: reading.name ?? 'Use this position', address, found: reading }] };
  }
  if (!searchUrl) return { options: [], note: 'Search by name is switched off here. Paste coordinates or a map link.' };
  if (isFetching) return { options: [], note: 'Searching…', isBusy: true };
  if (data) {
    const options = data.map(({ address, ...found }) => ({ name: found.name, address, found }));
    return { options, note: 'Nothing found. Try adding the town.', isSearch: true };
  }
  const offer = isError
    ? { name: 'The search did not answer. Try again', address: 'Or paste coordinates, or click the map.' }
    : { name: `Search for “${text}”`, address: `Asks ${new URL(searchUrl).hostname}` };
  return { options: text ? [offer] : [], search: refetch };
}

function Choices({ options, note, isSearch }: Suggestions): ReactNode {
  return (
    <>
      <Combobox.Options aria-label="Places found" hidden={options.length === 0}>
        {options.map(({ name, address }, index) => (
          <Combobox.Option key={`${name} ${address}`} value={String(index)}>
            <Text size="sm" fw={550}>
              {name}
            </Text>
            <Text size="xs" opacity={0.85}>
              {address}
            </Text>
          </Combobox.Option>
        ))}
      </Combobox.Options>
      {options.length === 0 && (
        <Text role="status" size="sm" c="dimmed" p="xs">
          {note}
        </Text>
      )}
      {isSearch && (
        <Combobox.Footer fz="xs" c="dimmed">
          Search data ©{' '}
          <Anchor inherit href="https://www.openstreetmap.org/copyright" target="_blank" rel="noreferrer">
            OpenStreetMap contributors
          </Anchor>
        </Combobox.Footer>
      )}
    </>
  );
}

interface PlaceFinderProps {
  /** It has a name where the search or the link gave one. */
  onFound: (found: Found) => void;
  /** Results near this position come first. */
  near?: Position;
}

/** One field that finds a position: by name, from pasted coordinates or a map link, or from this device. */
export function PlaceFinder({ onFound, near }: PlaceFinderProps): ReactNode {
  const [text, setText] = useState('');
  const combobox = useCombobox({ onDropdownClose: () => combobox.resetSelectedOption() });
  const offer = useSuggestions(text.trim(), near);
  const locate = useMutation({ mutationFn: currentPosition, onSuccess: ({ lat, lon }) => onFound({ lat, lon }) });

  function choose(index: number): void {
    const option = offer.options[index];
    if (!option) return;
    combobox.resetSelectedOption();
    if (!option.found) {
      combobox.openDropdown();
      offer.search?.();
      return;
    }
    setText('');
    combobox.closeDropdown();
    onFound(option.found);
  }

  function takeFirst(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (combobox.getSelectedOptionIndex() < 0) choose(0);
  }

  return (
    <Combobox store={combobox} onOptionSubmit={(index) => choose(Number(index))} shadow="md">
      <Combobox.Target withExpandedAttribute>
        <TextInput
          size="md"
          aria-label="Find a place"
          placeholder="Search, or paste coordinates or a link"
          enterKeyHint="search"
          value={text}
          error={locate.error?.message}
          onChange={({ currentTarget: { value } }) => {
            setText(value);
            locate.reset();
            combobox.resetSelectedOption();
            if (value.trim()) combobox.openDropdown();
            else combobox.closeDropdown();
          }}
          onKeyDown={takeFirst}
          onBlur={() => combobox.closeDropdown()}
          leftSection={offer.isBusy ? <Loader size={16} /> : <IconSearch size={18} aria-hidden />}
          rightSectionPointerEvents="all"
          rightSection={
            <ActionIcon
              variant="subtle"
              size="lg"
              aria-label="Use my current position"
              title="Use my current position"
              loading={locate.isPending}
              onClick={() => locate.mutate()}
            >
              <IconCurrentLocation size={20} aria-hidden />
            </ActionIcon>
          }
        />
      </Combobox.Target>
      <Combobox.Dropdown onMouseDown={(event) => event.preventDefault()}>
        <Choices {...offer} />
      </Combobox.Dropdown>
    </Combobox>
  );
}
