import { Badge, Card, List, SimpleGrid, Text } from '@mantine/core';
import { IconCpu } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { STATUS_KEY } from '../../api/keys.ts';
import { formatCount, formatDuration } from '../../format/amounts.ts';
import { formatRelative, formatTime } from '../../format/time.ts';
import { Problem } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Panel, Row, Rows } from '../../ui/panel.tsx';
import { Loaded } from '../../ui/states.tsx';
import { DeadLetters } from './dead-letters.tsx';
import { Outcomes, Quotas } from './outside.tsx';

type Status = Schemas['InstallationStatus'];

const BEHIND_SECONDS = 60;
const QUEUES = { inputs: 'Fix batches queued', deliveries: 'Deliveries queued', polls: 'Polls queued' };
const DUE = { timers: 'Timers due', deliveries: 'Deliveries due', polls: 'Polls due' };

function backlogsOf({ queues, due }: Status): (Schemas['Overdue'] & { label: string })[] {
  return [
    ...queues.map(({ name, messages, oldestSeconds }) => {
      return { label: QUEUES[name], count: messages, capped: false, oldestSeconds };
    }),
    ...(['timers', 'deliveries', 'polls'] as const).map((name) => ({ label: DUE[name], ...due[name] })),
  ];
}

function HealthSummary(status: Status): ReactNode {
  const { missingServices, partitions, deadLetters, heldKinds } = status;
  const concerns = [
    ...missingServices.map((service) => `No process runs the ${service} service.`),
    partitions.unowned > 0 && `${partitions.unowned} of ${partitions.total} partitions have no processor.`,
    ...backlogsOf(status)
      .filter(({ oldestSeconds }) => oldestSeconds > BEHIND_SECONDS)
      .map(({ label, oldestSeconds }) => `${label}: ${formatDuration(oldestSeconds)} behind.`),
    deadLetters > 0 && `${formatCount(deadLetters, 'dead letter')} to look at.`,
    heldKinds.length > 0 && `Deliveries are held for ${heldKinds.join(', ')}.`,
  ].filter((concern) => concern !== false);
  if (concerns.length === 0) return <Notice tone="good">Every service is running, and keeping up.</Notice>;
  return (
    <Notice tone="warning" title="This needs a look">
      <List size="sm">
        {concerns.map((concern) => (
          <List.Item key={concern}>{concern}</List.Item>
        ))}
      </List>
    </Notice>
  );
}

function Backlog(status: Status): ReactNode {
  return (
    <SimpleGrid component="section" aria-label="Backlog" cols={{ base: 2, sm: 3 }} spacing="xs">
      {backlogsOf(status).map(({ label, count, capped, oldestSeconds }) => (
        <Card key={label} p="md">
          <Text size="sm" c="dimmed">
            {label}
          </Text>
          <Text fz="1.6rem" fw={650} lh={1.3}>
            {count.toLocaleString()}
            {capped && '+'}
          </Text>
          <Text size="xs" c={oldestSeconds > BEHIND_SECONDS ? 'var(--mantine-color-error)' : 'dimmed'}>
            {count > 0 ? `The oldest is ${formatDuration(oldestSeconds)} old` : 'Nothing waits'}
          </Text>
        </Card>
      ))}
    </SimpleGrid>
  );
}

function Workers({ workers, backend, partitions: { total } }: Status): ReactNode {
  return (
    <Panel
      title="Workers"
      description={`${formatCount(workers.length, 'process', 'processes')}, on the ${backend} backend.`}
    >
      <Rows>
        {workers.map(({ id, host, pid, services, upSince, partitions }) => (
          <Row
            key={id}
            icon={IconCpu}
            title={services.join(', ')}
            badges={
              partitions.length > 0 && <Badge color="gray">{`${partitions.length} of ${total} partitions`}</Badge>
            }
            detail={`${host} · process ${pid} · started or recovered ${formatRelative(upSince)}`}
          />
        ))}
      </Rows>
    </Panel>
  );
}

export function Status(): ReactNode {
  const query = useQuery({
    queryKey: STATUS_KEY,
    queryFn: () => body(api.GET('/api/v1/admin/status')),
    refetchInterval: 5000,
  });
  return (
    <Loaded query={query}>
      {(status) => (
        <>
          {query.error ? (
            <Problem>
              {query.error.message} This is how things stood at {formatTime(status.at)}.
            </Problem>
          ) : (
            <HealthSummary {...status} />
          )}
          <Backlog {...status} />
          <Workers {...status} />
          <DeadLetters count={status.deadLetters} />
          <Outcomes {...status} />
          <Quotas {...status} />
        </>
      )}
    </Loaded>
  );
}
