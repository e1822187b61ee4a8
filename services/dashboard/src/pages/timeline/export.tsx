import { Button, Menu } from '@mantine/core';
import { IconDownload } from '@tabler/icons-react';
import { Fragment, type ReactNode } from 'react';
import { api } from '../../api/client.ts';
import { useDownload } from '../../ui/download.tsx';
import type { VisitFilter } from './queries.ts';

const FORMATS = [
  ['csv', 'CSV'],
  ['geojson', 'GeoJSON'],
  ['ics', 'iCalendar'],
] as const;

export function ExportMenu({ filter }: { filter: VisitFilter }): ReactNode {
  const { start, isPending } = useDownload();
  const scopes = [
    { label: 'search' in filter ? 'These results' : 'This day', query: filter },
    { label: 'Everything', query: {} },
  ];
  return (
    <Menu position="bottom-end" shadow="md" width={170} withInitialFocusPlaceholder={false}>
      <Menu.Target>
        <Button variant="default" size="xs" loading={isPending} leftSection={<IconDownload size={16} aria-hidden />}>
          Export
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {scopes.map(({ label, query }) => (
          <Fragment key={label}>
            <Menu.Label aria-hidden>{label}</Menu.Label>
            {FORMATS.map(([format, name]) => (
              <Menu.Item
                key={format}
                onClick={() =>
                  start(() =>
                    api.GET('/api/v1/visits/export', { params: { query: { format, ...query } }, parseAs: 'blob' }),
                  )
                }
                aria-label={`${label} as ${name}`}
              >
                {name}
              </Menu.Item>
            ))}
          </Fragment>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
