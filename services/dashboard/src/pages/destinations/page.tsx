import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Redirect, useLocation, useSearchParams } from 'wouter';
import { Page } from '../../frame/page.tsx';
import { Problem } from '../../ui/form.tsx';
import { Panel } from '../../ui/panel.tsx';
import { Loaded } from '../../ui/states.tsx';
import { KindTiles } from './add.tsx';
import { Deliveries, Notices } from './deliveries.tsx';
import { OneDestination } from './destination.tsx';
import { FailingDestinations } from './failing.tsx';
import { Channels, DestinationRows } from './list.tsx';
import { destinationsQuery } from './queries.ts';

/**
 * Shows why connecting failed. The text comes from a cookie that the server set, since anyone could forge it in a link.
 */
function ConnectingProblem(): ReactNode {
  const [words] = useState(() => new URLSearchParams(document.cookie.replaceAll('; ', '&')).get('sojourn_problem'));
  return <Problem>Connecting did not finish. {words ?? 'Open the destination, and try again.'}</Problem>;
}

function AllDestinations(): ReactNode {
  const [, navigate] = useLocation();
  const hasProblem = useSearchParams()[0].has('problem');
  const query = useQuery(destinationsQuery);
  return (
    <Page title="Destinations" description="Where your check-ins appear. Other people see only what you switch on.">
      {hasProblem && <ConnectingProblem />}
      <FailingDestinations />
      <Deliveries
        filter={{ needsAttention: 'true' }}
        title="Pending"
        description="Each of these waits for you to decide, or is still to be taken down."
      />
      <Notices />
      <Loaded query={query}>
        {({ items }) => (
          <>
            {items.length > 0 && (
              <Panel title="Your destinations">
                <DestinationRows destinations={items} />
              </Panel>
            )}
            <Channels destinations={items} />
          </>
        )}
      </Loaded>
      <Panel
        title="Add a destination"
        description={
          query.data?.items.length === 0 &&
          'You have none yet, so check-ins stay in your timeline, apart from any that you share with a group.'
        }
      >
        <KindTiles onAdded={({ id }) => navigate(`/destinations/${id}`)} />
      </Panel>
    </Page>
  );
}

export default function DestinationsPage(): ReactNode {
  const id = useLocation()[0].split('/')[2];
  const connected = useSearchParams()[0].get('connected');
  if (id) return <OneDestination key={id} id={id} />;
  return connected ? <Redirect to={`/destinations/${encodeURIComponent(connected)}`} replace /> : <AllDestinations />;
}
