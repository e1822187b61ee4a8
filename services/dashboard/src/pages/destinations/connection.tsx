import { Anchor, Badge, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { body, type Schemas } from '../../api/client.ts';
import { webAddress } from '../../format/links.ts';
import { formatDateTime } from '../../format/time.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Secret } from '../../ui/secret.tsx';
import type { Destination } from '../places/audience.tsx';
import { ConfirmationMail } from './confirmation-mail.tsx';
import { Failing, failureOf } from './failing.tsx';
import { type Kind, MENDED_KEYS } from './queries.ts';
import { OWN, useScope } from './scope.ts';

const STATUSES = {
  connecting: { label: 'Not connected', color: 'amber', button: 'Connect' },
  confirming: { label: 'Waiting for confirmation', color: 'amber', button: 'Send the mail again' },
  reconnect: { label: 'Needs reconnecting', color: 'red', button: 'Reconnect' },
};

/** For OAuth this leaves the page, and the browser comes back to `/destinations`. */
export async function connect(id: string, { api } = OWN): Promise<void> {
  const { url } = await body(api.POST('/api/v1/destinations/{id}/connect', { params: { path: { id } } }));
  if (url === null) return;
  const address = webAddress(url);
  if (!address) throw new Error('The destination gave no web address to connect at.');
  location.assign(address);
}

export function StatusBadge({ destination }: { destination: Destination }): ReactNode {
  const { status, enabled } = destination;
  if (failureOf(destination)) return <Badge color="red">Failing</Badge>;
  if (status !== 'ready') return <Badge color={STATUSES[status].color}>{STATUSES[status].label}</Badge>;
  return enabled ? null : <Badge color="gray">Off</Badge>;
}

/** Shows what keeps a destination from sending, and how to fix it. */
export function DestinationProblem({ destination, kind }: { destination: Destination; kind: Kind }): ReactNode {
  const { id, status, problem, limitedUntil } = destination;
  const scope = useScope();
  if (status === 'ready') {
    if (kind.held)
      return <Notice tone="warning">The operator is holding all deliveries to {kind.title} for now.</Notice>;
    if (limitedUntil) return <Notice>It asked Sojourn to wait until {formatDateTime(limitedUntil)}.</Notice>;
    return <Failing destination={destination} />;
  }
  if (kind.connects === 'browser') {
    return (
      <Notice tone="warning" title="Notifications have stopped">
        Switch them on again in that browser, under Destinations, and delete this if it is still listed.
      </Notice>
    );
  }
  const advice = {
    connecting: `Nothing is sent until you allow it at ${kind.title}.`,
    reconnect: `Deliveries wait until you ${kind.connects === 'oauth' ? '' : 'mend its settings, or '}reconnect it.`,
  };
  const button = (
    <ActionButton variant="filled" run={() => connect(id, scope)} refreshes={MENDED_KEYS}>
      {STATUSES[status].button}
    </ActionButton>
  );
  return (
    <Notice tone="warning" title={STATUSES[status].label} action={button}>
      {status === 'confirming' ? <ConfirmationMail {...destination} /> : `${advice[status]} ${problem ?? ''}`}
    </Notice>
  );
}

export function Revealed({ secret, feedUrl }: Schemas['RevealedDestination']): ReactNode {
  const whose = useScope().groupId ? 'the group’s' : 'your';
  if (!feedUrl) {
    const description = 'Your program checks each request with it. Copy it now: it is not shown again.';
    return secret && <Secret label="Signing secret" value={secret} description={description} />;
  }
  return (
    <Stack gap="xs">
      <Secret
        label="Feed address"
        value={feedUrl}
        description={`Whoever has it can read ${whose} check-ins. Copy it now: it is not shown again.`}
      />
      <Text size="sm">
        Add it to your calendar as a subscription, or{' '}
        <Anchor href={feedUrl.replace(/^https?:/, 'webcal:')} inherit>
          open it in this device’s calendar app
        </Anchor>
        .
      </Text>
    </Stack>
  );
}
