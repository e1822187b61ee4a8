import { Badge, Text } from '@mantine/core';
import { IconServer, IconSmartHome } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client.ts';
import { formatDuration } from '../../format/amounts.ts';
import { formatDate, formatRelative } from '../../format/time.ts';
import { DialogButton } from '../../ui/dialog.tsx';
import { Panel, Row } from '../../ui/panel.tsx';
import { LoadedRows } from '../../ui/states.tsx';
import { ManageSource } from './manage-source.tsx';
import { sourcesQuery } from './queries.ts';
import { Refusals } from './refusals.tsx';
import { isBroker, SourceForm, TRACKERS } from './source-form.tsx';

const STATUSES = {
  active: { children: 'Polling', color: 'sea' },
  failing: { children: 'Failing', color: 'amber' },
  paused: { children: 'Paused', color: 'gray' },
  stopped: { children: 'Needs reconnecting', color: 'red' },
};

function badgeOf(source: Schemas['PolledSource']): { children: string; color: string } {
  if (source.status !== 'active' || !isBroker(source)) return STATUSES[source.status];
  return source.listening ? { children: 'Listening', color: 'sea' } : { children: 'Connecting', color: 'gray' };
}

function SourceRow({ source }: { source: Schemas['PolledSource'] }): ReactNode {
  const { name, kind, device, interval, problem, lastFixAt, tokenExpiresAt, refusals } = source;
  const detail = (
    <>
      {TRACKERS[kind].name} ·{' '}
      {isBroker(source) ? name !== device && `${device} · ` : `every ${formatDuration(interval)} · `}
      {lastFixAt ? `last fix ${formatRelative(lastFixAt)}` : 'no fix yet'}
      {tokenExpiresAt && ` · token valid until ${formatDate(tokenExpiresAt)}`}
      <Text span inherit display="block" c="var(--mantine-color-error)">
        {problem}
      </Text>
      <Refusals refusals={refusals} />
    </>
  );
  const icon = kind === 'home-assistant' ? IconSmartHome : IconServer;
  return (
    <Row icon={icon} title={name} badges={<Badge {...badgeOf(source)} />} detail={detail}>
      <DialogButton label="Manage" aria-label={`Manage ${name}`} size="xs" title={name}>
        {(close) => <ManageSource source={source} close={close} />}
      </DialogButton>
    </Row>
  );
}

export function Sources(): ReactNode {
  const query = useQuery(sourcesQuery);
  return (
    <Panel
      title="Trackers that you already run"
      description="Sojourn can poll Home Assistant, Traccar or an OwnTracks Recorder, or listen to OwnTracks on your MQTT broker, with no new app on your phone."
      actions={
        <DialogButton label="Add a tracker" title="Add a tracker">
          {(close) => <SourceForm close={close} />}
        </DialogButton>
      }
    >
      <LoadedRows query={query}>{(source) => <SourceRow key={source.id} source={source} />}</LoadedRows>
    </Panel>
  );
}
