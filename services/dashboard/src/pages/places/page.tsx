import type { ReactNode } from 'react';
import { Page } from '../../frame/page.tsx';

export default function PlacesPage(): ReactNode {
  return <Page title="Places" />;
}
