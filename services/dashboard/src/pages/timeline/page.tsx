import type { ReactNode } from 'react';
import { Page } from '../../frame/page.tsx';

export default function TimelinePage(): ReactNode {
  return <Page title="Timeline" />;
}
