import { Select } from '@mantine/core';
import { type ReactNode, useMemo } from 'react';

const MAX_SHOWN = 50;

interface PlaceSelectProps {
  places: { id: string; name: string }[];
  value: string | null;
  onChange: (id: string | null) => void;
  /** For places that are searched elsewhere. All that are given are then listed. */
  onSearch?: (text: string) => void;
  description?: ReactNode;
  error?: string;
}

export function PlaceSelect({ places, onSearch, ...select }: PlaceSelectProps): ReactNode {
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
      onSearchChange={onSearch}
      filter={onSearch && (({ options }) => options)}
      data={data}
      {...select}
    />
  );
}
