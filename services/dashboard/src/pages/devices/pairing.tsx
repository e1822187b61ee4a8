import { Accordion, Anchor, Button, Center, Flex, Group, List, Loader, NativeSelect, Stack, Text } from '@mantine/core';
import { IconExternalLink } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { QRCodeSVG } from 'qrcode.react';
import { type ReactNode, useState } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { Notice } from '../../ui/notice.tsx';
import { notifyFailure } from '../../ui/notify.ts';
import { Secret } from '../../ui/secret.tsx';
import { devicesQuery } from './queries.ts';

type Paired = Schemas['PairedDevice'];

export function AddressWarning({ warning }: Schemas['ServerAddress']): ReactNode {
  return warning && <Notice tone="warning">{warning}</Notice>;
}

function Arrival({ paired, device = paired }: { paired: Paired; device?: Schemas['Device'] }): ReactNode {
  if (hasArrived(paired, device)) {
    return (
      <Notice tone="good" title={paired.firstFixAt ? 'Paired again' : 'The first fix has arrived'}>
        {device.name} is sending its position. You can put it in your pocket.
      </Notice>
    );
  }
  const refusal = device.refusals.find(({ lastAt }) => lastAt > (paired.refusals[0]?.lastAt ?? ''));
  if (refusal) return <Notice tone="warning">The phone got through, but this was refused: {refusal.text}</Notice>;
  return (
    <Group gap="xs" role="status" wrap="nowrap">
      <Loader size="xs" />
      <Text size="sm">Waiting for {paired.firstFixAt ? 'the phone' : 'the first fix'}…</Text>
    </Group>
  );
}

function hasArrived(paired: Paired, { firstFixAt, lastFixAt, rotating }: Schemas['Device']): boolean {
  return firstFixAt !== null && !rotating && (paired.rotating || !paired.firstFixAt || lastFixAt !== paired.lastFixAt);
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
        <List type="ordered" size="sm" spacing={6} flex={1} pl="md">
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
  const device = data?.items.find(({ id }) => id === paired.id);
  const isDone = device !== undefined && hasArrived(paired, device);
  const setup = paired.setups.find((each) => each.app === app);
  const choose = (chosen: Paired['app']): void => {
    setApp(chosen);
    const request = { params: { path: { id: paired.id } }, body: { app: chosen } };
    body(api.PATCH('/api/v1/devices/{id}', request)).catch(notifyFailure);
  };
  return (
    <Stack>
      {!isDone && (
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
      <Flex
        gap="sm"
        direction={isDone ? 'column' : 'row'}
        align={isDone ? 'stretch' : 'center'}
        justify="space-between"
        pos="sticky"
        bottom={0}
        py="sm"
        mb="-sm"
        bg="var(--mantine-color-body)"
      >
        <Arrival paired={paired} device={device} />
        <Button variant={isDone ? 'filled' : 'default'} flex="none" onClick={close}>
          {isDone ? 'Done' : 'Close'}
        </Button>
      </Flex>
    </Stack>
  );
}
