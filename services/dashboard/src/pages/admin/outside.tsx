import { Progress, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { STATUS_KEY } from '../../api/keys.ts';
import { queryClient } from '../../api/query-client.ts';
import { formatCount, formatDuration } from '../../format/amounts.ts';
import { formatTime } from '../../format/time.ts';
import { Panel, Row } from '../../ui/panel.tsx';
import { SavedSwitch } from '../../ui/saved-switch.tsx';
import { LoadedRows } from '../../ui/states.tsx';
import { KIND_ICONS } from '../destinations/icons.ts';
import { type Kind, kindsQuery } from '../destinations/queries.ts';

type Status = Schemas['InstallationStatus'];

async function hold(kind: Kind['kind'], isHeld: boolean): Promise<void> {
  const [route, request] = ['/api/v1/admin/holds/{kind}', { params: { path: { kind } } }] as const;
  await body(isHeld ? api.PUT(route, request) : api.DELETE(route, request));
  await Promise.all([STATUS_KEY, kindsQuery.queryKey].map((queryKey) => queryClient.invalidateQueries({ queryKey })));
}

function Tally({ tally }: { tally?: Status['deliveries'][number] }): ReactNode {
  if (!tally) return 'None';
  const { sent, failed, unknown, reconnect, failedAttempts } = tally;
  const faults = [
    failed && `${failed.toLocaleString()} failed`,
    unknown && `${unknown.toLocaleString()} unknown`,
    reconnect && `${reconnect.toLocaleString()} to reconnect`,
    failedAttempts && formatCount(failedAttempts, 'failed attempt'),
  ].filter(Boolean);
  return (
    <>
      {sent.toLocaleString()} sent
      <Text span inherit c="var(--mantine-color-error)">
        {faults.map((fault) => ` · ${fault}`)}
      </Text>
    </>
  );
}

export function Outcomes({ deliveries, heldKinds }: Status): ReactNode {
  return (
    <Panel
      title="Deliveries in the last 24 hours"
      description="While you hold a kind, everyone’s deliveries to it wait."
    >
      <LoadedRows query={useQuery(kindsQuery)}>
        {({ kind, title }) => (
          <Row
            key={kind}
            icon={KIND_ICONS[kind]}
            title={title}
            detail={<Tally tally={deliveries.find((each) => each.kind === kind)} />}
          >
            <SavedSwitch
              label="Hold"
              labelPosition="left"
              aria-label={`Hold ${title}`}
              color="amber"
              checked={heldKinds.includes(kind)}
              save={(on) => hold(kind, on)}
            />
          </Row>
        )}
      </LoadedRows>
    </Panel>
  );
}

export function Quotas({ quotas }: Status): ReactNode {
  const description = quotas.length > 0 ? 'The polled servers nearest to their limits.' : 'No server is being polled.';
  return (
    <Panel title="Quotas" description={description}>
      {quotas.map(({ provider, requests, seconds, requestsLastMinute, used, waitSeconds, blockedUntil }) => (
        <div key={provider}>
          <Text fw={550}>{provider}</Text>
          <Progress
            value={Math.min(100, used * 100)}
            color={used > 0.9 ? 'amber' : undefined}
            my={4}
            aria-label={provider}
          />
          <Text size="sm" c="dimmed">
            {formatCount(requestsLastMinute, 'request')} in the last minute. The quota is {requests.toLocaleString()} in{' '}
            {formatDuration(seconds)}.{waitSeconds > 0 && ` Polls wait ${formatDuration(waitSeconds)} longer.`}
            {blockedUntil && ` It asked Sojourn to wait until ${formatTime(blockedUntil)}.`}
          </Text>
        </div>
      ))}
    </Panel>
  );
}
