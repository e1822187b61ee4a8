import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client.ts';
import { formatCount } from '../../format/amounts.ts';
import { formatRelative } from '../../format/time.ts';

/** Leaves out status reports and the like, which every working phone sends. */
export function faultsAmong(refusals: Schemas['Refusal'][]): Schemas['Refusal'][] {
  return refusals.filter(({ reason }) => reason !== 'not-a-fix');
}

/** Lines for a row's detail. */
export function Refusals({ refusals }: { refusals: Schemas['Refusal'][] }): ReactNode {
  return faultsAmong(refusals).map(({ reason, text, count, lastAt }) => (
    <Text key={reason} span inherit display="block" c="var(--mantine-color-amber-light-color)">
      Refused: {text} ({formatCount(count, 'time')}, most recently {formatRelative(lastAt)})
    </Text>
  ));
}
