import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Redirect, useLocation } from 'wouter';
import { Loaded } from '../../ui/states.tsx';
import { OneGroup } from './group.tsx';
import { Join } from './join.tsx';
import { GroupList } from './list.tsx';
import { groupsQuery } from './queries.ts';

/** An account that was made from a group's invitation starts here, and is in that group alone. */
function FirstGroup(): ReactNode {
  return (
    <Loaded query={useQuery(groupsQuery)}>
      {([group]) => <Redirect to={group ? `/groups/${group.id}/welcome` : '/groups'} replace />}
    </Loaded>
  );
}

export default function GroupsPage(): ReactNode {
  const id = useLocation()[0].split('/')[2];
  if (id === 'join') return <Join />;
  if (id === 'welcome') return <FirstGroup />;
  return id ? <OneGroup key={id} id={id} /> : <GroupList />;
}
