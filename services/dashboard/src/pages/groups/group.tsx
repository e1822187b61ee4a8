import { IconUsersGroup } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { lazy, type ReactNode, Suspense } from 'react';
import { useLocation } from 'wouter';
import { Page, useFreshPage } from '../../frame/page.tsx';
import { LinkButton } from '../../ui/link-button.tsx';
import { PageTabs } from '../../ui/page-tabs.tsx';
import { Empty, Loaded, Loading } from '../../ui/states.tsx';
import { OneDestination } from '../destinations/destination.tsx';
import { GroupScope } from './destinations.tsx';
import { Following } from './following.tsx';
import { Manage } from './manage.tsx';
import { Members } from './members.tsx';
import { type Household, householdQuery } from './queries.ts';
import { LapsedAgreements, Sharing } from './sharing.tsx';
import { Today } from './today.tsx';
import { Welcome } from './welcome.tsx';

const PlaceEditor = lazy(() => import('./place-editor.tsx'));

const Application = lazy(() => import('./application/page.tsx'));

const BACK = { href: '/groups', label: 'Groups' };

function Tabs(household: Household): ReactNode {
  const { id, name, role } = household.group;
  useFreshPage();
  const manage = role === 'owner' && <LinkButton href={`/groups/${id}/manage`}>Manage</LinkButton>;
  return (
    <Page title={name} back={BACK} actions={manage}>
      <LapsedAgreements {...household} />
      <PageTabs
        base={`/groups/${id}`}
        tabs={[
          { name: 'today', label: 'Today', content: <Today {...household} /> },
          { name: 'sharing', label: 'Sharing', content: <Sharing {...household} /> },
          { name: 'following', label: 'Following', content: <Following {...household} /> },
          { name: 'members', label: 'Members', content: <Members {...household} /> },
        ]}
      />
    </Page>
  );
}

export function OneGroup({ id }: { id: string }): ReactNode {
  const [part, itemId, appPlaceId] = useLocation()[0].split('/').slice(3);
  const query = useQuery(householdQuery(id));
  const household = query.data;
  if (!household) {
    return (
      <Page title="Group" back={BACK}>
        <Loaded query={query}>{() => <Empty icon={IconUsersGroup} title="You are in no such group" />}</Loaded>
      </Page>
    );
  }
  if (part === 'welcome') return <Welcome {...household} />;
  if (household.group.role !== 'owner') return <Tabs {...household} />;
  if (part === 'manage') return <Manage {...household} />;
  const isApplication = part === 'application';
  const placeId = part === 'places' ? itemId : isApplication && itemId === 'places' && appPlaceId;
  if (placeId || isApplication) {
    const list = `/groups/${id}/${isApplication ? 'application/places' : 'manage'}`;
    return (
      <Suspense fallback={<Loading />}>
        {placeId ? (
          <PlaceEditor key={placeId} id={placeId} list={list} {...household} />
        ) : (
          <Application {...household} />
        )}
      </Suspense>
    );
  }
  if (itemId && part === 'destinations') {
    return (
      <GroupScope group={household.group}>
        <OneDestination key={itemId} id={itemId} />
      </GroupScope>
    );
  }
  return <Tabs {...household} />;
}
