import { Anchor } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { body } from '../../api/client.ts';
import { formatDateTime } from '../../format/time.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { notify } from '../../ui/notify.ts';
import { AllowHost } from '../admin/allow-host.tsx';
import type { Destination } from '../places/audience.tsx';
import { liveDestinationsQuery, MENDED_KEYS } from './queries.ts';
import { type Scope, useScope } from './scope.ts';

/** Only for a destination in use: any other has something more pressing to say. */
export function failureOf({ status, enabled, failing }: Destination): Destination['failing'] {
  return status === 'ready' && enabled ? failing : null;
}

async function tryNow({ api }: Scope, id: string): Promise<void> {
  const request = { params: { path: { id } } };
  const { retried } = await body(api.POST('/api/v1/destinations/{id}/retry', request));
  if (retried === 0) await body(api.POST('/api/v1/destinations/{id}/test', request));
  notify(`${retried > 0 ? 'Trying again' : 'Running a test'}. The warning goes once that gets through.`);
}

export function Failing({ destination, isLinked }: { destination: Destination; isLinked?: boolean }): ReactNode {
  const { id, name } = destination;
  const failure = failureOf(destination);
  const scope = useScope();
  if (!failure) return null;
  const retry = (): Promise<void> => tryNow(scope, id);
  const button = (
    <ActionButton aria-label={`Try now: ${name}`} run={retry} refreshes={MENDED_KEYS}>
      Try now
    </ActionButton>
  );
  return (
    <>
      <Notice tone="warning" action={button}>
        Sending to{' '}
        {isLinked ? (
          <Anchor component={Link} href={`${scope.base}/${id}/deliveries`} inherit c="inherit" underline="always">
            {name}
          </Anchor>
        ) : (
          name
        )}{' '}
        has been failing since {formatDateTime(failure.since)}. {failure.reason}
      </Notice>
      <AllowHost refusal={failure.reason} retry={retry} />
    </>
  );
}

export function FailingDestinations(): ReactNode {
  return useQuery(liveDestinationsQuery(useScope())).data?.items.map((destination) => (
    <Failing key={destination.id} destination={destination} isLinked />
  ));
}
