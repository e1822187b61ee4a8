import { Stack, Tabs } from '@mantine/core';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';

export interface PageTab {
  /** Its last part of the path. */
  name: string;
  label: string;
  content: ReactNode;
}

/** Tabs that each have an address beneath `base`. The first is also shown at `base` itself. */
export function PageTabs({ base, tabs }: { base: string; tabs: [PageTab, ...PageTab[]] }): ReactNode {
  const [path, navigate] = useLocation();
  const shown = tabs.find(({ name }) => path === `${base}/${name}`) ?? tabs[0];
  return (
    <Tabs color="sea.6" value={shown.name} onChange={(name) => navigate(`${base}/${name}`, { replace: true })}>
      <Tabs.List mb="lg">
        {tabs.map(({ name, label }) => (
          <Tabs.Tab
            key={name}
            value={name}
            fw={550}
            px={{ base: 4, xs: 'sm', sm: 'md' }}
            flex={{ base: 'auto', xs: 'none' }}
          >
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {tabs.map(({ name, content }) => (
        <Tabs.Panel key={name} value={name}>
          {name === shown.name && <Stack gap="lg">{content}</Stack>}
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
