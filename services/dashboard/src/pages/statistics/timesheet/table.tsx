import { Button, Text } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { type ReactNode, useState } from 'react';
import { flushSync } from 'react-dom';
import { Link } from 'wouter';
import type { Schemas } from '../../../api/client.ts';
import { formatCount } from '../../../format/amounts.ts';
import { formatDay, formatDays } from '../../../format/calendar.ts';
import { formatDecimalHours, formatHoursAndMinutes } from '../../../format/hours.ts';
import { visitsLink } from '../address.ts';
import { filterOf, nameOfRow } from '../groupings.ts';
import { type Range, rangeAround, unitOf, within } from '../range.ts';
import type { Sheet } from './choices.tsx';
import classes from './timesheet.module.css';

type Report = Schemas['TimeReport'];
type Row = Report['items'][number];

/** Two months of days. Ten years of them would take seconds to draw. */
const FIRST_PERIODS = 62;

/** The dates that a period stands for, which at either end of the sheet may be only part of a week or month. */
function datesOf(period: string, sheet: Sheet): Required<Range> {
  if (sheet.per === 'day') return { from: period, to: period };
  return within(rangeAround(period, sheet.per), sheet);
}

function nameOfDates({ from, to }: Required<Range>): string {
  if (from === to) return formatDay(from, 'weekday');
  return unitOf({ from, to }) === 'month' ? formatDay(from, 'month') : formatDays(from, to);
}

function Amounts({ seconds, estimated }: Pick<Row, 'seconds' | 'estimated'>): ReactNode {
  return (
    <>
      <td className={classes.number}>{formatHoursAndMinutes(seconds)}</td>
      <td className={classes.decimal}>{formatDecimalHours(seconds)}</td>
      <td className={classes.estimated}>{estimated > 0 ? formatHoursAndMinutes(estimated) : '–'}</td>
    </>
  );
}

function Overlap({ overlap }: { overlap: number }): ReactNode {
  return overlap > 0 && <span className={classes.note}>less {formatHoursAndMinutes(overlap)} that overlaps</span>;
}

function Period({ sheet, sum, rows }: { sheet: Sheet; sum: Report['periods'][number]; rows: Row[] }): ReactNode {
  const { by, tag, placeId } = sheet;
  const dates = datesOf(sum.period, sheet);
  const hasSum = rows.length > 1;
  return (
    <tbody>
      {rows.map((row, index) => (
        <tr key={row.key}>
          {index === 0 && (
            <th scope="rowgroup" rowSpan={rows.length + Number(hasSum)} className={classes.period}>
              {nameOfDates(dates)}
            </th>
          )}
          <th scope="row">
            <Link href={visitsLink(dates, { tag, placeId, ...filterOf(by, row) })}>{nameOfRow(by, row)}</Link>
            {row.notes && <span className={classes.note}>{row.notes.join('\n')}</span>}
          </th>
          <Amounts seconds={row.seconds} estimated={row.estimated} />
        </tr>
      ))}
      {hasSum && (
        <tr className={classes.sum}>
          <th scope="row">
            Together <Overlap overlap={sum.overlap} />
          </th>
          <Amounts {...sum} />
        </tr>
      )}
    </tbody>
  );
}

export function SheetTable({ sheet, report: { items, periods, total } }: { sheet: Sheet; report: Report }): ReactNode {
  const [isWhole, setWhole] = useState(periods.length <= FIRST_PERIODS);
  // A printed sheet always has every row.
  useWindowEvent('beforeprint', () => flushSync(() => setWhole(true)));
  const rowsByPeriod = new Map(periods.map(({ period }): [string, Row[]] => [period, []]));
  for (const row of items) rowsByPeriod.get(row.period)?.push(row);
  return (
    <>
      <table className={classes.table} aria-label="Hours">
        <thead>
          <tr>
            <th scope="col">{sheet.per}</th>
            <th scope="col">{sheet.by}</th>
            <th scope="col" className={classes.number}>
              Hours
            </th>
            <th scope="col" className={classes.decimal}>
              Decimal
            </th>
            <th scope="col" className={classes.estimated}>
              Estimated
            </th>
          </tr>
        </thead>
        {(isWhole ? periods : periods.slice(0, FIRST_PERIODS)).map((sum) => (
          <Period key={sum.period} {...{ sheet, sum }} rows={rowsByPeriod.get(sum.period) ?? []} />
        ))}
        {!isWhole && (
          <tbody>
            <tr>
              <td colSpan={3}>
                <Button variant="default" size="xs" onClick={() => setWhole(true)}>
                  Show {formatCount(periods.length - FIRST_PERIODS, `more ${sheet.per}`)}
                </Button>
              </td>
            </tr>
          </tbody>
        )}
        <tbody className={classes.total}>
          <tr>
            <th scope="row" colSpan={2}>
              Total <Overlap overlap={total.overlap} />
            </th>
            <Amounts {...total} />
          </tr>
        </tbody>
      </table>
      <Text size="xs" c="dimmed" mt="sm">
        Days run by each place’s local time. Each row is rounded to the nearest{' '}
        {sheet.round === '1' ? 'minute' : `${sheet.round} minutes`}. Estimated time is the part of the hours that no
        position confirms, as when the phone was quiet.
      </Text>
    </>
  );
}
