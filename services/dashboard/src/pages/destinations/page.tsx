import type { ReactNode } from 'react';
import { Page } from '../../frame/page.tsx';

export default function DestinationsPage(): ReactNode {
  return <Page title="Destinations" />;
}
