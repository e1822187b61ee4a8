import type { ReactNode } from 'react';
import { Page } from '../../frame/page.tsx';

export default function DevicesPage(): ReactNode {
  return <Page title="Devices" />;
}
