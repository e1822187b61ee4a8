import type { ReactNode } from 'react';
import { Page } from '../../frame/page.tsx';
import { ImportHistory } from './import-history.tsx';

export function ImportsPage(): ReactNode {
  return (
    <Page title="Import" back={{ href: '/timeline', label: 'Timeline' }}>
      <ImportHistory />
    </Page>
  );
}
