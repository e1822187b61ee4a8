import { Button, Card, Stack, Text, Title } from '@mantine/core';
import { IconDownload, IconPrinter, IconTable } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { api } from '../../../api/client.ts';
import { useMe } from '../../../api/session.ts';
import { Page } from '../../../frame/page.tsx';
import { useDownload } from '../../../ui/download.tsx';
import { Empty, Loaded } from '../../../ui/states.tsx';
import { Credits } from '../../venues/credits.tsx';
import { useChoices } from '../address.ts';
import { NO_ROWS } from '../groupings.ts';
import { usePlaceReport, usePlacesReport, useTimeReport } from '../queries.ts';
import { nameOf, rangeParams } from '../range.ts';
import { RangePicker } from '../range-picker.tsx';
import { readSheet, type Sheet, SheetChoices } from './choices.tsx';
import { SheetTable } from './table.tsx';
import classes from './timesheet.module.css';

function Outputs({ sheet, disabled }: { sheet: Sheet; disabled: boolean }): ReactNode {
  const { start, isPending } = useDownload();
  const download = (): void =>
    start(() => api.GET('/api/v1/reports/time/export', { params: { query: sheet }, parseAs: 'blob' }));
  const shared = { variant: 'default', px: 'sm', disabled, 'data-screen-only': true };
  return (
    <>
      <Button {...shared} leftSection={<IconPrinter size={18} aria-hidden />} onClick={() => print()}>
        Print
      </Button>
      <Button {...shared} leftSection={<IconDownload size={18} aria-hidden />} loading={isPending} onClick={download}>
        CSV
      </Button>
    </>
  );
}

export function Timesheet(): ReactNode {
  const choices = useChoices();
  const sheet = readSheet(choices);
  const { from, to, by, tag, placeId } = sheet;
  const { name, email } = useMe();
  const report = useTimeReport(sheet);
  const placeName = usePlaceReport(placeId).data?.name;
  const keys = new Set([placeId, ...(report.data?.items.map(({ key }) => key) ?? [])]);
  const named = usePlacesReport({ from, to }).data?.items.filter(({ id }) => keys.has(id));
  const empty = (
    <Empty icon={IconTable} title="No hours to show">
      {tag || placeId ? 'No time in this range fits these choices.' : NO_ROWS[by]}
    </Empty>
  );
  return (
    <Page
      title="Timesheet"
      back={{ href: '/statistics', label: 'Statistics' }}
      actions={<Outputs sheet={sheet} disabled={!report.data?.items.length} />}
    >
      <Stack gap="sm" data-screen-only>
        <RangePicker range={{ from, to }} onChange={(range) => choices.change(rangeParams(range))} />
        <SheetChoices {...{ sheet, placeName }} />
      </Stack>
      <Card className={classes.sheet}>
        <Title order={2}>{[nameOf(sheet), placeName, tag].filter(Boolean).join(' · ')}</Title>
        <Text size="sm" c="dimmed" mb="sm">
          {name || email}
        </Text>
        <Loaded query={report}>
          {(data) =>
            data.items.length > 0 ? <SheetTable key={JSON.stringify(sheet)} sheet={sheet} report={data} /> : empty
          }
        </Loaded>
      </Card>
      <Credits venues={named ?? []} />
    </Page>
  );
}
