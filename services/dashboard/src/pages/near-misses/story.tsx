import { TextInput } from '@mantine/core';
import { DateTime } from 'luxon';
import { type ReactNode, useState } from 'react';
import classes from './near-misses.module.css';

/** Today's answer goes out of date by itself, as when a dwell is counting. */
const REFRESH_TODAY_MS = 15_000;

export interface DayChoice {
  /** `YYYY-MM-DD`, in the place's zone. */
  day: string;
  today: string;
  setDay(day: string): void;
}

interface AskedDay extends DayChoice {
  /** Undefined while the field holds no date. */
  period: { from: string; to: string } | undefined;
  refetchInterval: number | false;
}

/** The day that "why not?" is asked about. It is today until another is chosen. */
export function useDay(zone: string | undefined, first: string | null = null): AskedDay {
  const [chosen, setDay] = useState(first);
  const today = DateTime.local({ zone }).toISODate() ?? '';
  const day = chosen ?? today;
  const start = DateTime.fromISO(day, { zone });
  const [from, to] = [start.toISO(), start.plus({ days: 1 }).startOf('day').toISO()];
  const period = from && to ? { from, to } : undefined;
  return { day, today, setDay, period, refetchInterval: day === today && REFRESH_TODAY_MS };
}

export function DayField({ day, today, setDay }: DayChoice): ReactNode {
  return (
    <TextInput
      type="date"
      label="Day"
      flex="none"
      max={today}
      value={day}
      onChange={({ currentTarget }) => setDay(currentTarget.value)}
    />
  );
}

export function Story({ sentences }: { sentences: string[] }): ReactNode {
  return (
    <ol className={classes.story} aria-label="What happened" aria-live="polite">
      {[...new Set(sentences)].map((sentence) => (
        <li key={sentence}>{sentence}</li>
      ))}
    </ol>
  );
}
