import { SegmentedControl } from '@mantine/core';
import type { ReactNode } from 'react';
import { useChoices } from './address.ts';

type Option<Value> = { value: Value; label: string };

/** A choice between views of one panel: its value, and the control that changes it. */
export function useSwitch<Value extends string>(
  name: string,
  label: string,
  options: readonly [Option<Value>, ...Option<Value>[]],
): [Value, ReactNode] {
  const { oneOf, change } = useChoices();
  const value = oneOf(name, options);
  const control = (
    <SegmentedControl
      size="xs"
      aria-label={label}
      data={[...options]}
      value={value}
      onChange={(other) => change({ [name]: other })}
    />
  );
  return [value, control];
}
