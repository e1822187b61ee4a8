import { Title } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Redirect, useRoute, useSearch } from 'wouter';
import { usePageTitle } from '../../frame/page.tsx';
import { MapPage } from '../../map/map-page.tsx';
import { PageTabs } from '../../ui/page-tabs.tsx';
import { Loaded } from '../../ui/states.tsx';
import { placesQuery } from '../places/queries.ts';
import { SceneMap } from './map.tsx';
import { RecentNearMisses, useRecent } from './recent.tsx';
import { useWhyNotInputs, WhyNot } from './why-not.tsx';

/** A link that names a place or a day leads to this tab. */
const WHY_NOT = '/near-misses/why-not';

export default function NearMissesPage(): ReactNode {
  usePageTitle('Near misses');
  const [isAsking] = useRoute(WHY_NOT);
  const search = useSearch();
  const places = useQuery(placesQuery);
  const recent = useRecent();
  const asking = useWhyNotInputs(places.data);
  const whyNot = <Loaded query={places}>{(all) => <WhyNot {...asking} places={all} />}</Loaded>;
  return (
    <MapPage map={<SceneMap scene={(isAsking ? asking : recent).scene} places={places.data} />}>
      <Title order={1} mb="xs">
        Near misses
      </Title>
      {search && !isAsking && <Redirect to={`${WHY_NOT}?${search}`} replace />}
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
