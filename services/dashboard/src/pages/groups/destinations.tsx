import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useMemo } from 'react';
import { useLocation } from 'wouter';
import { apiWithin } from '../../api/client.ts';
import { Panel } from '../../ui/panel.tsx';
import { Loaded } from '../../ui/states.tsx';
import { KindTiles } from '../destinations/add.tsx';
import { Deliveries } from '../destinations/deliveries.tsx';
import { FailingDestinations } from '../destinations/failing.tsx';
import { DestinationRows } from '../destinations/list.tsx';
import { liveDestinationsQuery } from '../destinations/queries.ts';
import { ScopeContext, useScope } from '../destinations/scope.ts';
import type { Group } from './queries.ts';

/** Within it, the components of the Destinations section work on the group's destinations. */
export function GroupScope({ group: { id, name }, children }: { group: Group; children: ReactNode }): ReactNode {
  const scope = useMemo(
    () => ({
      groupId: id,
      api: apiWithin(id),
      base: `/groups/${id}/destinations`,
      list: { href: `/groups/${id}/manage/destinations`, label: `Destinations of ${name}` },
    }),
    [id, name],
  );
  return <ScopeContext value={scope}>{children}</ScopeContext>;
}

export function GroupDestinations(): ReactNode {
  const scope = useScope();
  const [, navigate] = useLocation();
  return (
    <>
      <FailingDestinations />
      <Deliveries
        filter={{ needsAttention: 'true' }}
        title="Pending"
        description="Each of these waits for an owner to decide, or is still to be taken down."
      />
      <Panel
        title="Destinations"
        description="For a home’s automations or a shared calendar. Members need none: each chooses their own messages under Following."
      >
        <Loaded query={useQuery(liveDestinationsQuery(scope))}>
          {({ items }) => items.length > 0 && <DestinationRows destinations={items} />}
        </Loaded>
        <KindTiles onAdded={({ id }) => navigate(`${scope.base}/${id}`)} />
      </Panel>
    </>
  );
}
