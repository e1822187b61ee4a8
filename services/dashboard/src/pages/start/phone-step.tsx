import { Anchor, Group, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Schemas } from '../../api/client.ts';
import { PairButton } from '../devices/pair.tsx';
import { AddressWarning } from '../devices/pairing.tsx';
import { DeviceRows } from '../devices/phones.tsx';
import { appsQuery } from '../devices/queries.ts';
import { phoneObstacle, sortOut, sourceObstacle } from './readiness.ts';
import { Onward, type StepPlan } from './steps.tsx';

function Phone({
  devices,
  isDone,
  next,
}: {
  devices: Schemas['Device'][];
  isDone: boolean;
  next: () => void;
}): ReactNode {
  const address = useQuery(appsQuery).data?.address;
  return (
    <>
      {address && !isDone && <AddressWarning {...address} />}
      {devices.length > 0 && <DeviceRows devices={devices} />}
      <Text size="sm" c="dimmed">
        If Home Assistant, Traccar or an OwnTracks Recorder tracks you already, add that under{' '}
        <Anchor component={Link} href="/devices" inherit>
          Devices
        </Anchor>{' '}
        instead.
      </Text>
      <Group gap="xs">
        <PairButton variant={isDone ? 'default' : 'filled'} />
        <Onward isDone={isDone} next={next} />
      </Group>
    </>
  );
}

export function phoneStep(
  devices: Schemas['Device'][],
  sources: Schemas['PolledSource'][],
  next: () => void,
): StepPlan {
  const senders = sortOut([...devices, ...sources], (each) =>
    'app' in each ? phoneObstacle(each) : sourceObstacle(each),
  );
  return {
    title: 'Pair a phone',
    purpose: 'A free app sends its position here, and nowhere else.',
    ...senders,
    content: <Phone devices={devices} isDone={senders.made.length > 0} next={next} />,
  };
}
