import { Badge } from '@mantine/core';
import { DAY } from '@sojourn/core/time';
import { IconDeviceMobile, IconTerminal2 } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client.ts';
import { formatCount } from '../../format/amounts.ts';
import { formatRelative } from '../../format/time.ts';
import { DialogButton } from '../../ui/dialog.tsx';
import { Panel, Row, Rows } from '../../ui/panel.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { ManageDevice } from './manage-device.tsx';
import { PairButton } from './pair.tsx';
import { appsQuery, devicesQuery } from './queries.ts';
import { Refusals } from './refusals.tsx';

const SILENT_AFTER_MS = DAY;

function StateBadge({ firstFixAt, lastHeardAt, rotating, wrongClock }: Schemas['Device']): ReactNode {
  if (wrongClock) return <Badge color="amber">Wrong clock</Badge>;
  if (!firstFixAt) return <Badge color="gray">No fix yet</Badge>;
  if (rotating) return <Badge color="amber">New password not used yet</Badge>;
  const isSilent = Date.now() - Date.parse(lastHeardAt ?? firstFixAt) > SILENT_AFTER_MS;
  return isSilent ? <Badge color="amber">Silent</Badge> : <Badge>Paired</Badge>;
}

function manage(device: Schemas['Device']): ReactNode {
  return (
    <DialogButton label="Manage" aria-label={`Manage ${device.name}`} size="xs" title={device.name} wide>
      {(close) => <ManageDevice device={device} close={close} />}
    </DialogButton>
  );
}

interface DeviceRowsProps {
  devices: Schemas['Device'][];
  /** For devices that are not the user's own. */
  actionsOf?: typeof manage;
}

export function DeviceRows({ devices, actionsOf = manage }: DeviceRowsProps): ReactNode {
  const apps = useQuery(appsQuery).data?.items;
  return (
    <Rows>
      {devices.map((device) => {
        const { id, name, app, lastFixAt, regionsSent, encrypted, refusals } = device;
        const facts = [
          apps?.find((each) => each.app === app)?.name,
          lastFixAt && `last fix ${formatRelative(lastFixAt)}`,
          regionsSent > 0 && `wakes at ${formatCount(regionsSent, 'place')}`,
          encrypted && 'encrypted',
        ];
        const detail = (
          <>
            {facts.filter(Boolean).join(' · ')}
            <Refusals refusals={refusals} />
          </>
        );
        const icon = app === 'script' ? IconTerminal2 : IconDeviceMobile;
        return (
          <Row key={id} icon={icon} title={name} badges={<StateBadge {...device} />} detail={detail}>
            {actionsOf(device)}
          </Row>
        );
      })}
    </Rows>
  );
}

export function Phones(): ReactNode {
  const query = useQuery(devicesQuery);
  return (
    <Panel title="Phones" description="An app on your phone sends its position here." actions={<PairButton />}>
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={IconDeviceMobile} title="No phone is paired">
              It takes a free app and one QR code.
            </Empty>
          ) : (
            <DeviceRows devices={items} />
          )
        }
      </Loaded>
    </Panel>
  );
}
