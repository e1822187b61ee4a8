import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Page } from '../../frame/page.tsx';
import { AddressWarning } from './pairing.tsx';
import { Phones } from './phones.tsx';
import { appsQuery } from './queries.ts';
import { Sources } from './sources.tsx';

export default function DevicesPage(): ReactNode {
  const address = useQuery(appsQuery).data?.address;
  return (
    <Page title="Devices" description="Where Sojourn learns your position from.">
      {address && <AddressWarning {...address} />}
      <Phones />
      <Sources />
    </Page>
  );
}
