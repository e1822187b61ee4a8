import { Accordion, Anchor, Button, Center, Flex, Group, List, Loader, NativeSelect, Stack, Text } from '@mantine/core';
import { IconExternalLink } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { QRCodeSVG } from 'qrcode.react';
import { type ReactNode, useState } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { Notice } from '../../ui/notice.tsx';
import { notifyFailure } from '../../ui/notify.ts';
import { Secret } from '../../ui/secret.tsx';
import { nowQuery } from '../now/queries.ts';
import { devicesQuery } from './queries.ts';
import { faultsAmong } from './refusals.tsx';

type Device = Schemas['Device'];
type Paired = Schemas['PairedDevice'];

export function AddressWarning({ warning }: Schemas['ServerAddress']): ReactNode {
  return warning && <Notice tone="warning">{warning}</Notice>;
}

/** `firstFixAt` is no proof, as it is set before the fix's date is judged. */
function hasArrived(paired: Paired, { lastFixAt, rotating, wrongClock }: Device): boolean {
  return lastFixAt !== null && !wrongClock && !rotating && (paired.rotating || lastFixAt !== paired.lastFixAt);
}

/** Why a phone that has reached the server is not working yet. */
function problemOf(paired: Paired, device: Device, pause: Schemas['Pause'] | null | undefined): string | undefined {
  if (device.wrongClock)
    return 'The phone got through, but its clock is wrong, so its fixes are set aside. Set its date and time to automatic, and send another.';
  const refusal = faultsAmong(device.refusals).find(({ lastAt }) => lastAt > (paired.refusals[0]?.lastAt ?? ''));
  if (refusal) return `The phone got through, but this was refused: ${refusal.text}`;
  return pause && !pause.record ? 'You are paused, so no fix is recorded. Resume on Now, and send one.' : undefined;
}

function Footer({ paired, device, close }: { paired: Paired; device: Device; close: () => void }): ReactNode {
  const isDone = hasArrived(paired, device);
  const problem = problemOf(paired, device, useQuery(nowQuery).data?.pause);
  const isWaiting = !isDone && !problem;
  return (
    <Flex
      gap="sm"
      direction={isWaiting ? 'row' : 'column'}
      align={isWaiting ? 'center' : 'stretch'}
      justify="space-between"
      pos="sticky"
      bottom={0}
      py="sm"
      mb="-sm"
      bg="var(--mantine-color-body)"
    >
      {isDone && (
        <Notice tone="good" title={paired.lastFixAt ? 'Paired again' : 'The first fix has arrived'}>
          {device.name} is sending its position. You can put it in your pocket.
        </Notice>
      )}
      {!isDone && problem && <Notice tone="warning">{problem}</Notice>}
      {isWaiting && (
        <Group gap="xs" role="status" wrap="nowrap">
          <Loader size="xs" />
          <Text size="sm">Waiting for {paired.lastFixAt ? 'the phone' : 'the first fix'}…</Text>
        </Group>
      )}
      <Button variant={isDone ? 'filled' : 'default'} flex="none" onClick={close}>
        {isDone ? 'Done' : 'Close'}
      </Button>
    </Flex>
  );
}

function Instructions({ name, website, steps, link, qr, fields }: Schemas['AppSetup']): ReactNode {
  const values = (
    <Stack gap="xs">
      {fields.map((field) => (
        <Secret key={field.label} {...field} />
      ))}
    </Stack>
  );
  return (
    <>
      <Flex gap="lg" direction={{ base: 'column', sm: 'row' }}>
        <List type="ordered" size="sm" spacing={6} flex={1} pl="lg">
          {website && (
            <List.Item>
              Install{' '}
              <Anchor href={website} target="_blank" rel="noreferrer" inherit>
                {name}
              </Anchor>
              .
            </List.Item>
          )}
          {steps.map((step) => (
            <List.Item key={step}>{step}</List.Item>
          ))}
        </List>
        {qr && link && (
          <Flex gap="xs" direction={{ base: 'column-reverse', sm: 'column' }}>
            <Center>
              <QRCodeSVG value={qr} size={264} marginSize={4} title={`Set-up code for ${name}`} />
            </Center>
            <Button component="a" href={link} variant="light" leftSection={<IconExternalLink size={18} aria-hidden />}>
              Open in {name}
            </Button>
          </Flex>
        )}
      </Flex>
      {qr ? (
        <Accordion variant="contained">
          <Accordion.Item value="by-hand">
            <Accordion.Control fz="sm">Enter the settings by hand</Accordion.Control>
            <Accordion.Panel>{values}</Accordion.Panel>
          </Accordion.Item>
        </Accordion>
      ) : (
        values
      )}
    </>
  );
}

/** The set-up for a device's new password, until the phone is heard from. */
export function Pairing({ paired, close }: { paired: Paired; close: () => void }): ReactNode {
  const [app, setApp] = useState(paired.app);
  const { data } = useQuery({ ...devicesQuery, refetchInterval: 1500 });
  const device = data?.items.find(({ id }) => id === paired.id) ?? paired;
  const setup = paired.setups.find((each) => each.app === app);
  const choose = (chosen: Paired['app']): void => {
    setApp(chosen);
    const request = { params: { path: { id: paired.id } }, body: { app: chosen } };
    body(api.PATCH('/api/v1/devices/{id}', request)).catch(notifyFailure);
  };
  return (
    <Stack>
      {!hasArrived(paired, device) && (
        <>
          <AddressWarning {...paired.address} />
          <NativeSelect
            label="App"
            description="These settings hold the device’s password, and are shown only now."
            autoFocus
            value={app}
            data={paired.setups.map((each) => ({ value: each.app, label: each.name }))}
            onChange={({ target }) => choose(target.value as Paired['app'])}
          />
          {setup && <Instructions {...setup} />}
        </>
      )}
      <Footer paired={paired} device={device} close={close} />
    </Stack>
  );
}
