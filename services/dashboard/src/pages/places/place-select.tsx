import { Select } from '@mantine/core';
import { type ReactNode, useMemo } from 'react';
import type { Place } from './modes.ts';

const MAX_SHOWN = 50;

interface PlaceSelectProps {
  places: Place[];
  value: string | null;
  onChange: (id: string | null) => void;
}

export function PlaceSelect({ places, value, onChange }: PlaceSelectProps): ReactNode {
  const data = useMemo(() => places.map(({ id, name }) => ({ value: id, label: name })), [places]);
  return (
    <Select
      label="Place"
      placeholder="Choose a place"
      nothingFoundMessage="No place has that name"
      required
      searchable
      styles={{ input: { textOverflow: 'ellipsis' } }}
      allowDeselect={false}
      limit={MAX_SHOWN}
      onFocus={({ currentTarget }) => currentTarget.select()}
      {...{ data, value, onChange }}
    />
  );
}
