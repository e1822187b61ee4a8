import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../../api/client.ts';
import { GROUPS_KEY } from '../../../api/keys.ts';
import { Figure, Figures } from '../../../charts/figures.tsx';
import { Panel } from '../../../ui/panel.tsx';
import { Secret } from '../../../ui/secret.tsx';
import { Loaded } from '../../../ui/states.tsx';
import { inGroup } from '../queries.ts';

const count = (number: number): string => number.toLocaleString('en-GB');

function Amounts({ caps, ownCaps, stored }: Schemas['GroupLimits']): ReactNode {
  const whose = (cap: keyof typeof caps): string => (ownCaps[cap] === undefined ? ', in all an owner’s groups' : '');
  return (
    <Figures>
      <Figure label="People" value={count(stored.people)} note={`of ${count(caps.people)}${whose('people')}`} />
      <Figure label="Places" value={count(stored.places)} note={`of ${count(caps.places)}${whose('places')}`} />
      <Figure label="Most fixes a second" value={count(caps.rate)} note={`beyond a burst${whose('rate')}`} />
    </Figures>
  );
}

export function Usage({ groupId }: { groupId: string }): ReactNode {
  const query = useQuery({
    queryKey: [...GROUPS_KEY, groupId, 'limits'],
    queryFn: () => body(api.GET('/api/v1/groups/{groupId}/limits', { params: inGroup(groupId) })),
    refetchInterval: 30_000,
  });
  return (
    <Panel title="Usage and caps">
      <Loaded query={query}>{(limits) => <Amounts {...limits} />}</Loaded>
      <Secret
        label="Group id"
        value={groupId}
        description="It goes in each request’s path. An administrator needs it to raise the caps."
      />
    </Panel>
  );
}
