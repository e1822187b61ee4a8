import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client.ts';
import { Bars } from '../../charts/bars.tsx';
import { formatEstimated, formatHours } from '../../format/hours.ts';
import { Panel } from '../../ui/panel.tsx';
import { Loaded } from '../../ui/states.tsx';
import { visitsLink } from './address.ts';
import { filterOf, GROUPINGS, NO_ROWS, nameOfRow } from './groupings.ts';
import { useTimeReport } from './queries.ts';
import type { Range } from './range.ts';
import { useSwitch } from './use-switch.tsx';

function remarksOn({ estimated, overlap }: Schemas['TimeReport']['total']): string {
  return [
    estimated > 0 ? 'Hatched time is estimated, as when the phone was quiet.' : 'None of this is estimated.',
    overlap >= 60 && `Rows overlap by ${formatHours(overlap)}, which totals count once.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function TimeSpent({ range }: { range: Range }): ReactNode {
  const [by, control] = useSwitch('by', 'Time by', GROUPINGS);
  const report = useTimeReport({ ...range, by });
  const chart = ({ items, total }: Schemas['TimeReport']): ReactNode => (
    <>
      {items.length > 0 && (
        <Bars
          key={by}
          label={`Time by ${by}`}
          items={items}
          barOf={(row) => ({
            href: visitsLink(range, filterOf(by, row)),
            name: nameOfRow(by, row),
            value: row.seconds,
            estimated: row.estimated,
            amount: formatHours(row.seconds),
            detail: row.estimated > 0 ? formatEstimated(row) : undefined,
          })}
        />
      )}
      <Text size={items.length > 0 ? 'xs' : 'sm'} c="dimmed">
        {items.length > 0 ? remarksOn(total) : NO_ROWS[by]}
      </Text>
    </>
  );
  return (
    <Panel title="Time" actions={control}>
      <Loaded query={report}>{chart}</Loaded>
    </Panel>
  );
}
