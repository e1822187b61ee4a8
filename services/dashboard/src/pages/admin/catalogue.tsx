import { Badge, Progress, Text } from '@mantine/core';
import { IconBuildingStore } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { formatCount } from '../../format/amounts.ts';
import { formatDate } from '../../format/time.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { DialogButton } from '../../ui/dialog.tsx';
import { Panel, Row } from '../../ui/panel.tsx';
import { Empty, LoadedRows } from '../../ui/states.tsx';
import { CATALOGUE_KEY, CatalogueForm } from './catalogue-form.tsx';

type CatalogueFile = Schemas['CatalogueFile'];

function linesOf({
  name,
  status,
  progress,
  venues,
  startedAt,
  credit,
  replaced,
  skipped,
  problem,
}: CatalogueFile): string[] {
  if (problem)
    return [
      problem
        .replace(`${name}: `, '')
        .replace('with encoding', 'under Encoding')
        .replace(/^./, (first) => first.toUpperCase()),
    ];
  if (status === 'loading') return [`Loading: ${Math.floor(progress * 100)}%. You can leave this page.`];
  return [
    `${formatCount(venues, 'venue')}, loaded ${formatDate(startedAt)}`,
    credit ?? '',
    replaced.length > 0 ? `Replaced the earlier ${replaced.join(', ')}` : '',
    ...skipped.map(
      ({ count, reason, first }) => `Skipped ${formatCount(count, 'record')}: ${reason} (first at ${first})`,
    ),
  ].filter(Boolean);
}

function RemoveButton({ id, name, status }: CatalogueFile): ReactNode {
  const verb = { loading: 'Stop', failed: 'Dismiss', ready: 'Remove' }[status];
  const button = {
    size: 'xs',
    'aria-label': `${verb} ${name}`,
    refreshes: [CATALOGUE_KEY],
    run: () => body(api.DELETE('/api/v1/admin/catalogue/{id}', { params: { path: { id } } })),
  };
  if (status !== 'ready') return <ActionButton {...button}>{verb}</ActionButton>;
  return (
    <ConfirmButton {...button} label={verb} title={`Remove ${name}?`} submit="Remove its venues">
      Stays will no longer get names from this file. Visits keep the names that they have.
    </ConfirmButton>
  );
}

function FileRow(file: CatalogueFile): ReactNode {
  const { name, status, progress } = file;
  const detail = linesOf(file).map((line) => (
    <Text key={line} component="span" display="block" inherit>
      {line}
    </Text>
  ));
  const badges = {
    loading: <Progress value={progress * 100} w="100%" my={6} aria-label={`Loading ${name}`} />,
    failed: <Badge color="red">Failed</Badge>,
    ready: null,
  };
  return (
    <Row icon={IconBuildingStore} title={name} badges={badges[status]} detail={detail}>
      <RemoveButton {...file} />
    </Row>
  );
}

export function Catalogue(): ReactNode {
  const query = useQuery({
    queryKey: CATALOGUE_KEY,
    queryFn: () => body(api.GET('/api/v1/admin/catalogue')),
    refetchInterval: ({ state }) => state.data?.items.some(({ status }) => status === 'loading') === true && 1000,
  });
  const isLoading = query.data?.items.some(({ status }) => status === 'loading');
  return (
    <Panel
      title="Catalogue of venues"
      description="Everyone’s stays get names from these files. Load a newer one to update them; no past visit changes."
      actions={
        <DialogButton label="Load a file" title="Load venues" disabled={isLoading}>
          {(close) => <CatalogueForm maxBytes={query.data?.maxBytes ?? Number.POSITIVE_INFINITY} close={close} />}
        </DialogButton>
      }
    >
      <LoadedRows
        query={query}
        empty={
          <Empty icon={IconBuildingStore} title="No venues yet">
            Download the .osm.pbf of your region, as from download.geofabrik.de, and load it here.
          </Empty>
        }
      >
        {(file) => <FileRow key={file.id} {...file} />}
      </LoadedRows>
    </Panel>
  );
}
