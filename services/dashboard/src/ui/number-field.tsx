import { Box, Group, Input, NativeSelect, TextInput } from '@mantine/core';
import { type ReactNode, useId, useState } from 'react';
import { type Limits, readNumber, type Unit } from '../format/read-number.ts';

interface NumberFieldProps {
  label: string;
  description?: string;
  name?: string;
  /** The API's refusal. */
  error?: string;
  /** From the smallest up. Where there are several, the user chooses. */
  units: [Unit, ...Unit[]];
  /** The unit that 0 is shown in. */
  usualUnit?: Unit;
  limits: Limits;
  value: number;
  /** Called only with a value that is within the limits. */
  onChange: (value: number) => void;
  /** Goes between the label and the input. */
  children?: ReactNode;
}

interface Entry {
  text: string;
  unit: Unit;
  /** The last good value. */
  value: number;
  problem?: string;
}

function entryOf({ value, units, usualUnit = units[0] }: NumberFieldProps): Entry {
  const unit = value === 0 ? usualUnit : (units.findLast(({ size }) => value % size === 0) ?? units[0]);
  return { text: String(value / unit.size), unit, value };
}

/** Keeps every character that is typed. While they make no good number, it says why, and its form cannot be sent. */
export function NumberField(props: NumberFieldProps): ReactNode {
  const { label, description, name, units, limits, value, onChange, children } = props;
  const id = useId();
  const [entry, setEntry] = useState(() => entryOf(props));
  if (entry.value !== value) setEntry(entryOf(props));
  function enter(text: string, unit: Unit): void {
    const reading = readNumber(text, unit, limits);
    setEntry({ text, unit, value: reading.value ?? value, problem: reading.problem });
    if (reading.value !== undefined) onChange(reading.value);
  }
  const error = entry.problem ?? props.error;
  const hasChoice = units.length > 1;
  return (
    <div>
      <Group gap="xs" wrap="nowrap">
        <Box flex={children ? 'none' : 1}>
          <Input.Label htmlFor={id} mb={0}>
            {label}
          </Input.Label>
          {description && <Input.Description id={`${id}-note`}>{description}</Input.Description>}
        </Box>
        {children}
        <TextInput
          {...{ id, name }}
          ref={(input) => input?.setCustomValidity(entry.problem ?? '')}
          w={hasChoice ? '4rem' : '7.25rem'}
          inputMode="decimal"
          autoComplete="off"
          error={Boolean(error)}
          attributes={{ input: { 'aria-describedby': error ? `${id}-error` : description && `${id}-note` } }}
          rightSection={hasChoice ? undefined : entry.unit.many}
          rightSectionPointerEvents="none"
          value={entry.text}
          onChange={({ currentTarget }) => enter(currentTarget.value, entry.unit)}
        />
        {hasChoice && (
          <NativeSelect
            aria-label={`${label} unit`}
            w="7.25rem"
            data={units.map(({ one, many, size }) => ({ label: entry.text === '1' ? one : many, value: String(size) }))}
            value={entry.unit.size}
            onChange={({ currentTarget }) => enter(entry.text, units[currentTarget.selectedIndex] ?? entry.unit)}
          />
        )}
      </Group>
      {error && (
        <Input.Error id={`${id}-error`} role="alert" ta="end" mt={4}>
          {error}
        </Input.Error>
      )}
    </div>
  );
}
