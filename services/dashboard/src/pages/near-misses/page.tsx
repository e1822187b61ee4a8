import type { ReactNode } from 'react';
import { Page } from '../../frame/page.tsx';

export default function NearMissesPage(): ReactNode {
  return <Page title="Near misses" />;
}
