import { Drawer } from '@mantine/core';
import type { ReactNode } from 'react';
import { AccountLinks, SectionLinks } from './navigation.tsx';

/** A drawer with the sections that do not fit on a phone's bottom bar. */
export default function More({ opened, close }: { opened: boolean; close: () => void }): ReactNode {
  return (
    <Drawer
      opened={opened}
      onClose={close}
      title="More"
      position="bottom"
      styles={{ inner: { alignItems: 'flex-end' }, content: { height: 'auto', borderRadius: '1rem 1rem 0 0' } }}
    >
      <nav aria-label="More">
        <SectionLinks group="set-up" onFollow={close} />
        <AccountLinks onFollow={close} />
      </nav>
    </Drawer>
  );
}
