import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client.ts';
import { type Bar, Bars } from '../../charts/bars.tsx';
import { formatCount } from '../../format/amounts.ts';
import { formatDay } from '../../format/calendar.ts';
import { Panel } from '../../ui/panel.tsx';
import { Loaded } from '../../ui/states.tsx';
import { countryOf } from '../venues/country.ts';
import { visitsLink } from './address.ts';
import { useTownsReport } from './queries.ts';
import type { Range } from './range.ts';
import { useSwitch } from './use-switch.tsx';

const VIEWS = [
  { value: 'towns', label: 'Towns' },
  { value: 'countries', label: 'Countries' },
] as const;

type Presence = Schemas['TownsReport']['countries'][number] & { town?: string };

function barOf({ town, country, nights, visits, stays, lastDay }: Presence, range: Range): Bar {
  const details = [
    town && countryOf(country),
    visits > 0 && formatCount(visits, 'visit'),
    stays > 0 && formatCount(stays, 'stay'),
    `last on ${formatDay(lastDay)}`,
  ];
  return {
    href: visitsLink(range, { town, country }),
    name: town ?? countryOf(country),
    value: nights,
    amount: formatCount(nights, 'night'),
    detail: details.filter(Boolean).join(' · '),
  };
}

export function Towns({ range }: { range: Range }): ReactNode {
  const [view, control] = useSwitch('nights', 'Nights in', VIEWS);
  const report = useTownsReport(range);
  const chart = (rows: Presence[]): ReactNode =>
    rows.length > 0 ? (
      <>
        <Bars key={view} label={`Nights in ${view}`} items={rows} barOf={(row) => barOf(row, range)} />
        <Text size="xs" c="dimmed">
          A night counts where a visit or stay was going on at 03:00.
        </Text>
      </>
    ) : (
      <Text size="sm" c="dimmed">
        Nothing in this range was in a {view === 'towns' ? 'town' : 'country'} that Sojourn knows.
      </Text>
    );
  return (
    <Panel title="Nights" actions={control}>
      <Loaded query={report}>{(data) => chart(data[view])}</Loaded>
    </Panel>
  );
}
