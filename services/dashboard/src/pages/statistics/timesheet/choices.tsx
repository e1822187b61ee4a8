import { Checkbox, NativeSelect, Select, SimpleGrid } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useMemo } from 'react';
import { tagsQuery } from '../../tags/queries.ts';
import { type Choices, useChoices } from '../address.ts';
import { GROUPINGS } from '../groupings.ts';
import { type TimeQuery, usePlacesReport } from '../queries.ts';
import { readRange } from '../range.ts';

const MOST_SHOWN = 50;

const PERIODS = [
  { value: 'day', label: 'Day' },
  { value: 'week', label: 'Week' },
  { value: 'month', label: 'Month' },
] as const;

const ROUNDINGS = [
  { value: '1', label: '1 minute' },
  { value: '6', label: '6 minutes' },
  { value: '15', label: '15 minutes' },
] as const;

export type Sheet = TimeQuery & Required<Pick<TimeQuery, 'by' | 'round'>> & { per: (typeof PERIODS)[number]['value'] };

export function readSheet({ params, oneOf }: Choices): Sheet {
  return {
    ...readRange(params, 'month'),
    per: oneOf('per', PERIODS),
    by: oneOf('by', GROUPINGS),
    round: oneOf('round', ROUNDINGS),
    placeId: params.get('placeId') || undefined,
    tag: params.get('tag') || undefined,
    notes: params.get('notes') === 'true' ? 'true' : 'false',
  };
}

interface SheetProps {
  sheet: Sheet;
  /** Of the one place that the sheet is for, which may have no visit in the range. */
  placeName: string | undefined;
}

/** An option's value is its parameter, such as `tag=Client`. */
function Only({ sheet: { from, to, placeId, tag }, placeName = 'One place' }: SheetProps): ReactNode {
  const { change } = useChoices();
  const tags = useQuery(tagsQuery).data;
  const places = usePlacesReport({ from, to }).data?.items;
  const data = useMemo(() => {
    const tagNames = new Set([...(tags ?? []), ...(tag ? [tag] : [])]);
    const placeNames = new Map(places?.map(({ id, name }) => [id, name]));
    if (placeId) placeNames.set(placeId, placeName);
    return [
      { group: 'Tags', items: [...tagNames].map((label) => ({ value: `tag=${label}`, label })) },
      { group: 'Places', items: [...placeNames].map(([id, label]) => ({ value: `placeId=${id}`, label })) },
    ];
  }, [tags, places, tag, placeId, placeName]);
  function choose(value: string | null): void {
    const [name, ...rest] = value?.split('=') ?? [];
    change({ tag: undefined, placeId: undefined, ...(name && { [name]: rest.join('=') }) });
  }
  return (
    <Select
      label="Only"
      placeholder="Everything"
      nothingFoundMessage="No tag or visited place matches"
      searchable
      clearable
      clearButtonProps={{ 'aria-label': 'Show everything', 'aria-hidden': false, tabIndex: 0 }}
      limit={MOST_SHOWN}
      styles={{ input: { textOverflow: 'ellipsis' } }}
      data={data}
      value={placeId ? `placeId=${placeId}` : tag ? `tag=${tag}` : null}
      onChange={choose}
    />
  );
}

export function SheetChoices({ sheet, placeName }: SheetProps): ReactNode {
  const { change } = useChoices();
  const select = (
    name: 'per' | 'by' | 'round',
    label: string,
    data: readonly { value: string; label: string }[],
  ): ReactNode => (
    <NativeSelect
      label={label}
      data={data}
      value={sheet[name]}
      onChange={({ target }) => change({ [name]: target.value })}
    />
  );
  return (
    <>
      <SimpleGrid cols={{ base: 2, sm: 4 }} spacing="xs">
        {select('per', 'Hours per', PERIODS)}
        {select('by', 'A row for each', GROUPINGS)}
        {select('round', 'Round to', ROUNDINGS)}
        <Only {...{ sheet, placeName }} />
      </SimpleGrid>
      <Checkbox
        label="Include the visits’ notes"
        checked={sheet.notes === 'true'}
        onChange={({ target }) => change({ notes: target.checked ? 'true' : undefined })}
      />
    </>
  );
}
