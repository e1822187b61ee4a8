import type { ReactNode } from 'react';
import { Page } from '../../frame/page.tsx';

export default function NowPage(): ReactNode {
  return <Page title="Now" />;
}
