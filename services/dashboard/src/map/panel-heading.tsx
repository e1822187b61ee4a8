import { ActionIcon, Group, Title } from '@mantine/core';
import { IconArrowLeft } from '@tabler/icons-react';
import { type ReactNode, useEffect, useRef } from 'react';

/** The h1 of a panel that lies beneath another page. */
export function PanelHeading({ back, children }: { back: () => void; children: ReactNode }): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  // Focus the heading: focusing a field would raise a phone's keyboard over the map.
  useEffect(() => heading.current?.focus(), []);
  return (
    <Group gap={6} mb="sm" wrap="nowrap">
      <ActionIcon variant="subtle" color="gray" size="lg" ml={-8} aria-label="Back" onClick={back}>
        <IconArrowLeft size={20} aria-hidden />
      </ActionIcon>
      <Title order={1} fz="1.3rem" miw={0} ref={heading} tabIndex={-1} style={{ outline: 'none' }}>
        {children}
      </Title>
    </Group>
  );
}
