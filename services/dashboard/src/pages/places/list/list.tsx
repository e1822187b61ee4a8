import { Button, Checkbox, Group, Stack, TextInput, Title } from '@mantine/core';
import { IconFilter, IconMapPinPlus, IconMapSearch, IconPlus } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Schemas } from '../../../api/client.ts';
import { formatCount } from '../../../format/amounts.ts';
import { PanelBody, PanelFooter } from '../../../map/map-page.tsx';
import { DialogButton } from '../../../ui/dialog.tsx';
import { Empty, Loaded } from '../../../ui/states.tsx';
import { DeletePlaces } from '../delete.tsx';
import type { Seed } from '../editor/draft.ts';
import type { Place } from '../modes.ts';
import { ChangeMany } from './change-many.tsx';
import { ImportPlaces } from './import.tsx';
import { PlaceRows } from './rows.tsx';
import { Suggestions } from './suggestions.tsx';
import type { Listing } from './use-listing.ts';

function Selection({ listing }: { listing: Listing }): ReactNode {
  const { query, filter, applied, selected, select } = listing;
  // A group's place is neither the user's to reshape nor to delete.
  const shown = listing.shown.filter(({ group }) => !group);
  const places = query.data?.filter(({ id, group }) => selected?.has(id) && !group) ?? [];
  const hasAll = shown.length > 0 && shown.every(({ id }) => selected?.has(id));
  const counted = formatCount(places.length, 'place');
  const ids = places.map(({ id }) => id);
  return (
    <Group gap="xs">
      <Checkbox
        ml={8}
        mr="auto"
        aria-label={`Select all; ${places.length} selected`}
        label={places.length > 0 ? `${places.length.toLocaleString()} selected` : 'Select all'}
        disabled={filter !== applied}
        checked={hasAll}
        indeterminate={!hasAll && places.length > 0}
        onChange={() => select(new Set(hasAll ? [] : [...ids, ...shown.map(({ id }) => id)]))}
      />
      <DeletePlaces places={places} called={counted} submit={`Delete ${counted}`} onDeleted={() => select(undefined)} />
      <DialogButton label="Change" variant="filled" disabled={places.length === 0} title={`Change ${counted}`}>
        {(close) => <ChangeMany places={places} close={close} />}
      </DialogButton>
    </Group>
  );
}

function Places({ listing, total }: { listing: Listing; total: number }): ReactNode {
  const { filter, setFilter, shown, selected, select, toggle } = listing;
  if (total === 0) {
    return (
      <Empty icon={IconMapPinPlus} title="No places yet">
        Click the map or search on it to add your first, or import a list.
      </Empty>
    );
  }
  return (
    <Stack gap="xs">
      <Group gap="xs" wrap="nowrap">
        <TextInput
          type="search"
          flex={1}
          aria-label="Filter by name"
          placeholder={`Filter ${formatCount(total, 'place')}`}
          leftSection={<IconFilter size={16} aria-hidden />}
          value={filter}
          onChange={({ currentTarget }) => setFilter(currentTarget.value)}
        />
        <Button variant="default" onClick={() => select(selected ? undefined : new Set())}>
          {selected ? 'Done' : 'Select'}
        </Button>
      </Group>
      {shown.length === 0 && <Empty icon={IconMapSearch} title="No place has that name" />}
      <PlaceRows key={listing.applied} places={shown} selected={selected} toggle={toggle} />
    </Stack>
  );
}

interface PlaceListProps {
  listing: Listing;
  suggestions: Schemas['Suggestion'][];
  add: (seed?: Seed) => void;
  show: (places: Place[]) => void;
}

export function PlaceList({ listing, suggestions, add, show }: PlaceListProps): ReactNode {
  return (
    <>
      <PanelBody>
        <Stack>
          <Group gap="xs">
            <Title order={1} mr="auto">
              Places
            </Title>
            <DialogButton label="Import" title="Import places">
              {(close) => <ImportPlaces close={close} onAdded={show} />}
            </DialogButton>
            <Button leftSection={<IconPlus size={16} aria-hidden />} aria-label="Add a place" onClick={() => add()}>
              Add
            </Button>
          </Group>
          {!listing.selected && !listing.filter && <Suggestions suggestions={suggestions} add={add} />}
          <Loaded query={listing.query}>{({ length }) => <Places listing={listing} total={length} />}</Loaded>
        </Stack>
      </PanelBody>
      {listing.selected && (
        <PanelFooter>
          <Selection listing={listing} />
        </PanelFooter>
      )}
    </>
  );
}
