import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';

export function Logo({ size }: { size: number }): ReactNode {
  return (
    <Group gap={size / 3} wrap="nowrap">
      <img src="/icon.svg" alt="" width={size} height={size} />
      <Text span fz={size * 0.62} fw={700} lts="-0.02em">
        Sojourn
      </Text>
    </Group>
  );
}
