import { Anchor } from '@mantine/core';
import { DAY } from '@sojourn/core/time';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { formatDay, WEEKDAYS } from '../format/calendar.ts';
import classes from './charts.module.css';

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 };

interface CalendarProps {
  /** The first and the last date. */
  from: string;
  to: string;
  dayOf(date: string): { href: string; shade: number; words: string };
  /** Given a month such as 2026-03. */
  monthHref(month: string): string;
}

function dateAfter(date: string, days: number): string {
  return new Date(Date.parse(date) + days * DAY).toISOString().slice(0, 10);
}

/** Months of shaded days, each a link. Tab reaches one day, and the arrow keys the others. */
export function Calendar({ from, to, dayOf, monthHref }: CalendarProps): ReactNode {
  const dates = Array.from({ length: (Date.parse(to) - Date.parse(from)) / DAY + 1 }, (_, at) => dateAfter(from, at));
  const months = [...new Set(dates.map((date) => date.slice(0, 7)))];
  const [focused, setFocused] = useState(from);
  const tabStop = dates.includes(focused) ? focused : from;

  function move(event: KeyboardEvent<HTMLElement>, date: string): void {
    const step = STEPS[event.key];
    // Alt with an arrow is the browser's Back.
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const calendar = event.currentTarget.closest(`.${classes.months}`);
    calendar?.querySelector<HTMLElement>(`[data-date="${dateAfter(date, step)}"]`)?.focus();
  }

  function day(date: string, index: number): ReactNode {
    const { href, shade, words } = dayOf(date);
    const label = `${formatDay(date, 'fullDay')}: ${words}`;
    return (
      <Link
        key={date}
        href={href}
        className={classes.cell}
        style={index === 0 ? { gridColumn: new Date(date).getUTCDay() || 7 } : undefined}
        data-date={date}
        data-shade={shade}
        aria-label={label}
        title={label}
        tabIndex={date === tabStop ? 0 : -1}
        onFocus={() => setFocused(date)}
        onKeyDown={(event) => move(event, date)}
      >
        <span>{Number(date.slice(8))}</span>
      </Link>
    );
  }

  return (
    <div className={classes.months}>
      {months.map((month) => (
        <div key={month} className={classes.month}>
          <Anchor component={Link} href={monthHref(month)} size="sm" fw={550} underline="hover">
            {formatDay(month, 'monthName')}
          </Anchor>
          <div className={classes.days}>
            {WEEKDAYS.map((weekday) => (
              <span key={weekday} aria-hidden>
                {weekday[0]}
              </span>
            ))}
            {dates.filter((date) => date.startsWith(month)).map(day)}
          </div>
        </div>
      ))}
    </div>
  );
}
