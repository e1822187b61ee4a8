import type { ReactNode } from 'react';
import { Page } from '../../frame/page.tsx';

export default function StartPage(): ReactNode {
  return <Page title="Getting started" />;
}
