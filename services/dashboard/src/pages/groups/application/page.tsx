import { Button } from '@mantine/core';
import { IconExternalLink } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { useSearch } from 'wouter/use-browser-location';
import { Page, useFreshPage } from '../../../frame/page.tsx';
import { PageTabs } from '../../../ui/page-tabs.tsx';
import { GroupScope } from '../destinations.tsx';
import type { Household } from '../queries.ts';
import { Events } from './events.tsx';
import { Keys } from './keys.tsx';
import { People } from './people.tsx';
import { OnePerson } from './person.tsx';
import { PlaceMap } from './place-map.tsx';
import { Usage } from './usage.tsx';

function Tabs(household: Household): ReactNode {
  const { group } = household;
  useFreshPage();
  const reference = (
    <Button
      component="a"
      href="/api/v1/reference"
      target="_blank"
      variant="default"
      rightSection={<IconExternalLink size={16} aria-hidden />}
    >
      API reference
    </Button>
  );
  const keys = (
    <>
      <Keys {...household} />
      <Usage groupId={group.id} />
    </>
  );
  const events = (
    <GroupScope group={group}>
      <Events groupId={group.id} />
    </GroupScope>
  );
  return (
    <Page
      title="Application"
      description={`Your own product can send fixes to ${group.name}, and hear of its people’s visits.`}
      back={{ href: `/groups/${group.id}/manage`, label: 'Manage the group' }}
      actions={reference}
    >
      <PageTabs
        base={`/groups/${group.id}/application`}
        tabs={[
          { name: 'keys', label: 'Keys', content: keys },
          { name: 'places', label: 'Places', content: <PlaceMap {...household} /> },
          { name: 'events', label: 'Events', content: events },
          { name: 'people', label: 'People', content: <People groupId={group.id} /> },
        ]}
      />
    </Page>
  );
}

/** For the owners of a group that another product uses. */
export default function Application(household: Household): ReactNode {
  // The raw query: `useSearchParams` decodes it twice, which would turn an id with a % into another.
  const [[path], query] = [useLocation(), new URLSearchParams(useSearch())];
  const person = path.endsWith('/person') && query.get('id');
  return person ? <OnePerson key={person} person={person} {...household} /> : <Tabs {...household} />;
}
