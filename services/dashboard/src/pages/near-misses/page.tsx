import { Title } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useRoute } from 'wouter';
import { usePageTitle } from '../../frame/page.tsx';
import { MapPage } from '../../map/map-page.tsx';
import { PageTabs } from '../../ui/page-tabs.tsx';
import { Loaded } from '../../ui/states.tsx';
import { placesQuery } from '../places/queries.ts';
import { SceneMap } from './map.tsx';
import { RecentNearMisses, useRecent } from './recent.tsx';
import { useAsking, WhyNot } from './why-not.tsx';

export default function NearMissesPage(): ReactNode {
  usePageTitle('Near misses');
  const [isAsking] = useRoute('/near-misses/why-not');
  const places = useQuery(placesQuery);
  const recent = useRecent();
  const asking = useAsking(places.data);
  const whyNot = <Loaded query={places}>{(all) => <WhyNot {...asking} places={all} />}</Loaded>;
  return (
    <MapPage map={<SceneMap scene={(isAsking ? asking : recent).scene} places={places.data} />}>
      <Title order={1} mb="xs">
        Near misses
      </Title>
      <PageTabs
        base="/near-misses"
        tabs={[
          { name: 'recent', label: 'Recent', content: <RecentNearMisses {...recent} /> },
          { name: 'why-not', label: 'Why was I not checked in?', content: whyNot },
        ]}
      />
    </MapPage>
  );
}
