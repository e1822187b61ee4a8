import { WEEKDAYS } from '@sojourn/core/geo';
import { dayOfDate, localDay, MINUTE, momentOn, toMinutes, weekdayOf } from '@sojourn/core/time';
import type { Expectation, Schedule } from './tables.ts';

const LAST_DAY = dayOfDate('9999-12-30');

/** The first deadline later than `time`. */
export function deadlineAfter({ by, days, daysOff, skippedDate, timeZone }: Schedule, time: number): number | null {
  const off = [...daysOff, ...(skippedDate ? [{ from: skippedDate, to: skippedDate }] : [])];
  const weekdays = days.map((name) => WEEKDAYS.indexOf(name));
  for (let day = localDay(time, timeZone); day <= LAST_DAY; day++) {
    const holiday = off.find(({ from, to }) => dayOfDate(from) <= day && day <= dayOfDate(to));
    if (holiday) day = dayOfDate(holiday.to);
    else if (weekdays.includes(weekdayOf(day))) {
      const deadline = momentOn(day, toMinutes(by) * MINUTE, timeZone);
      if (deadline > time) return deadline;
    }
  }
  return null;
}

/** Leaves the present deadline behind. */
export function movedOn(expectation: Expectation, time: number): Expectation {
  const { deferredUntil: _, awaitsArrival: __, ...rest } = expectation;
  return { ...rest, deadline: deadlineAfter(expectation, time) };
}

/** A deadline that has passed and is not settled stands, if the new schedule has it too. No other past one is added. */
export function rescheduled(before: Expectation, change: Partial<Schedule>, now: number): Expectation {
  const after = { ...before, ...change };
  const { deadline } = before;
  const stands = deadline !== null && deadline <= now && deadlineAfter(after, deadline - 1) === deadline;
  return stands ? after : movedOn(after, now);
}
