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

function nameOfDates({ from, to }: Required<Range>, sheet: Range): string {
  const isOneYear = sheet.from && sheet.from.slice(0, 4) === sheet.to?.slice(0, 4);
  if (from === to) return formatDay(from, isOneYear ? 'weekday' : 'weekdayAndYear');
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
  return overlap > 0 && <span className={classes.note}>{formatHoursAndMinutes(overlap)} of overlap counted once</span>;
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
              {nameOfDates(dates, sheet)}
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

/** Each place's or tag's rounded rows, added up over the sheet, with the longest first. */
function subtotalsOf(rows: Row[]): Row[] {
  const byKey = new Map<string, Row>();
  for (const row of rows) {
    const { seconds = 0, estimated = 0 } = byKey.get(row.key) ?? {};
    byKey.set(row.key, { ...row, seconds: seconds + row.seconds, estimated: estimated + row.estimated });
  }
  return [...byKey.values()].sort((a, b) => b.seconds - a.seconds);
}

export function SheetTable({ sheet, report: { items, periods, total } }: { sheet: Sheet; report: Report }): ReactNode {
  const [isWhole, setWhole] = useState(periods.length <= FIRST_PERIODS);
  // A printed sheet always has every row.
  useWindowEvent('beforeprint', () => flushSync(() => setWhole(true)));
  const rowsByPeriod = new Map(periods.map(({ period }): [string, Row[]] => [period, []]));
  for (const row of items) rowsByPeriod.get(row.period)?.push(row);
  const subtotals = isWhole && periods.length > 1 ? subtotalsOf(items) : [];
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
            <th scope="col" className={classes.estimated} aria-label="Estimated">
              <span className={classes.long}>Estimated</span>
              <span className={classes.short}>Est.</span>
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
          {subtotals.length > 1 &&
            subtotals.map((row) => (
              <tr key={row.key}>
                <th scope="row" colSpan={2}>
                  {nameOfRow(sheet.by, row)}
                </th>
                <Amounts seconds={row.seconds} estimated={row.estimated} />
              </tr>
            ))}
          <tr className={classes.sum}>
            <th scope="row" colSpan={2}>
              Total <Overlap overlap={total.overlap} />
            </th>
            <Amounts {...total} />
          </tr>
        </tbody>
      </table>
      <Text size="xs" c="dimmed" mt="sm">
        Days run by each place’s local time. Each row is rounded to the nearest{' '}
        {sheet.round === '1' ? 'minute' : `${sheet.round} minutes`}. Estimated time is the part of the hours that was
        inferred, as when the phone was quiet.
      </Text>
    </>
  );
}
