import { Group, NativeSelect, Text } from '@mantine/core';
import { DAY } from '@sojourn/core/time';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client.ts';
import { Calendar } from '../../charts/calendar.tsx';
import { ShadeLegend, shadeOf } from '../../charts/shades.tsx';
import { formatCount } from '../../format/amounts.ts';
import { formatEstimated, formatHours } from '../../format/hours.ts';
import { Panel } from '../../ui/panel.tsx';
import { Loaded } from '../../ui/states.tsx';
import { addressOf, useChoices } from './address.ts';
import { useDaysReport } from './queries.ts';
import { type Range, rangeAround, within } from './range.ts';
import { useSwitch } from './use-switch.tsx';

type Day = Schemas['DaysReport']['items'][number];

const MEASURES = [
  { value: 'visits', label: 'Visits' },
  { value: 'seconds', label: 'Time' },
] as const;

function wordsOf(day: Day | undefined): string {
  if (!day) return 'no visits';
  const time = day.seconds > 0 && `${formatHours(day.seconds)}, ${formatEstimated(day)}`;
  return [day.visits > 0 && formatCount(day.visits, 'visit'), time].filter(Boolean).join(', ');
}

interface YearProps {
  range: Range;
  items: Day[];
  measure: 'visits' | 'seconds';
}

/** A range of more than a year is shown one year at a time. */
function Year({ range, items, measure }: YearProps): ReactNode {
  const { params, change } = useChoices();
  const years = [...new Set(items.map(({ date }) => date.slice(0, 4)))].reverse();
  const year = years.find((each) => each === params.get('year')) ?? years[0];
  const { from, to } = range;
  const isShort = from && to && Date.parse(to) - Date.parse(from) < 366 * DAY;
  const shown = isShort ? { from, to } : within(rangeAround(`${year}-01-01`, 'year'), range);
  const days = items.filter(({ date }) => date >= shown.from && date <= shown.to);
  const byDate = new Map(days.map((day) => [day.date, day]));
  const most = Math.max(...days.map((day) => day[measure]));
  return (
    <>
      {!isShort && (
        <NativeSelect
          aria-label="Year"
          w="fit-content"
          data={years}
          value={year}
          onChange={({ target }) => change({ year: target.value })}
        />
      )}
      <Calendar
        {...shown}
        monthHref={(month) => addressOf('/statistics', rangeAround(`${month}-01`, 'month'))}
        dayOf={(date) => ({
          href: `/timeline?day=${date}`,
          shade: shadeOf(byDate.get(date)?.[measure] ?? 0, most),
          words: wordsOf(byDate.get(date)),
        })}
      />
      <Group justify="space-between" gap="xs">
        <Text size="xs" c="dimmed">
          {formatCount(days.length, 'day')} with a visit
        </Text>
        <ShadeLegend
          least={measure === 'visits' ? 'Fewer' : 'Less'}
          most={measure === 'visits' ? formatCount(most, 'visit') : formatHours(most)}
        />
      </Group>
    </>
  );
}

export function Days({ range }: { range: Range }): ReactNode {
  const [measure, control] = useSwitch('shade', 'Shade days by', MEASURES);
  const report = useDaysReport(range);
  return (
    <Panel title="Calendar" actions={control}>
      <Loaded query={report}>
        {({ items }) =>
          items.length > 0 ? (
            <Year {...{ range, items, measure }} />
          ) : (
            <Text size="sm" c="dimmed">
              No day in this range has a visit. Confirm a stay in Timeline, and it becomes one.
            </Text>
          )
        }
      </Loaded>
    </Panel>
  );
}
