import { Button, Menu } from '@mantine/core';
import { IconDownload } from '@tabler/icons-react';
import { Fragment, type ReactNode } from 'react';
import { api } from '../../api/client.ts';
import { useDownload } from '../../ui/download.tsx';
import type { Filter } from './search.ts';

const FORMATS = [
  ['csv', 'CSV'],
  ['geojson', 'GeoJSON'],
  ['ics', 'iCalendar'],
] as const;

interface ExportMenuProps {
  filter: Filter | { day: string };
  /** Shows the visits of a range, to be exported as results. */
  chooseDates: () => void;
}

export function ExportMenu({ filter, chooseDates }: ExportMenuProps): ReactNode {
  const { start, isPending } = useDownload();
  const scopes = [
    { label: 'day' in filter ? 'This day' : 'These results', query: filter },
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
        {'day' in filter && (
          <>
            <Menu.Divider />
            <Menu.Item onClick={chooseDates}>Choose dates…</Menu.Item>
          </>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}
