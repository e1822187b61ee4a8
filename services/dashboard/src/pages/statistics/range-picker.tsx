import { ActionIcon, Group, NativeSelect, Text, TextInput } from '@mantine/core';
import { IconChevronLeft, IconChevronRight } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { isDate, nameOf, type Range, rangeAround, today, type Unit, unitOf } from './range.ts';

const KINDS = [
  { value: 'week', label: 'Week' },
  { value: 'month', label: 'Month' },
  { value: 'year', label: 'Year' },
  { value: 'all', label: 'All time' },
  { value: 'dates', label: 'Dates' },
];

interface RangeProps {
  range: Range;
  onChange: (range: Range) => void;
}

function Stepper({ range, unit, onChange }: RangeProps & { unit: Unit }): ReactNode {
  const step = (steps: number, label: string, picture: ReactNode): ReactNode => (
    <ActionIcon
      variant="default"
      size="input-sm"
      aria-label={label}
      onClick={() => onChange(rangeAround(range.from ?? today(), unit, steps))}
    >
      {picture}
    </ActionIcon>
  );
  return (
    <Group gap={4} wrap="nowrap" flex="1 1 13rem" maw="19rem">
      {step(-1, `The ${unit} before`, <IconChevronLeft size={18} aria-hidden />)}
      <Text role="status" flex={1} ta="center" fw={600} lh={1.15}>
        {nameOf(range)}
      </Text>
      {step(1, `The ${unit} after`, <IconChevronRight size={18} aria-hidden />)}
    </Group>
  );
}

function Dates({ range, onChange }: RangeProps): ReactNode {
  // Kept apart from the range while it is half typed, or out of order.
  const [typed, setTyped] = useState<Range>();
  const shown = typed ?? range;
  const isReversed = ({ from = '', to = '' }: Range): boolean => isDate(from) && isDate(to) && from > to;
  function type(next: Range): void {
    const isUsable = [next.from, next.to].every((date) => !date || isDate(date)) && !isReversed(next);
    setTyped(isUsable ? undefined : next);
    if (isUsable) onChange(next);
  }
  const field = (end: keyof Range, label: string, error?: string): ReactNode => (
    <TextInput
      type="date"
      aria-label={label}
      flex={1}
      miw={0}
      value={shown[end] ?? ''}
      error={error}
      onChange={({ target }) => type({ ...shown, [end]: target.value || undefined })}
    />
  );
  return (
    <Group gap="xs" wrap="nowrap" align="baseline" flex="1 1 19rem" miw={0} maw="24rem">
      {field('from', 'First day')}
      <span aria-hidden>–</span>
      {field('to', 'Last day', isReversed(shown) ? 'This is before the first day.' : undefined)}
    </Group>
  );
}

export function RangePicker({ range, onChange }: RangeProps): ReactNode {
  const [wantsDates, setWantsDates] = useState(false);
  const unit = wantsDates ? undefined : unitOf(range);
  const kind = unit ?? (wantsDates || range.from || range.to ? 'dates' : 'all');
  function choose(chosen: string): void {
    setWantsDates(chosen === 'dates');
    const now = today();
    if (chosen === 'all') onChange({});
    else if (chosen !== 'dates') onChange(rangeAround(range.to && range.to < now ? range.to : now, chosen as Unit));
  }
  function changeDates(dates: Range): void {
    // Typing may pass through a whole month, and the fields must not vanish then.
    setWantsDates(true);
    onChange(dates);
  }
  return (
    <Group gap="xs" align="flex-start">
      <NativeSelect aria-label="Range" data={KINDS} value={kind} onChange={({ target }) => choose(target.value)} />
      {unit && <Stepper {...{ range, unit, onChange }} />}
      {kind === 'dates' && <Dates range={range} onChange={changeDates} />}
    </Group>
  );
}
