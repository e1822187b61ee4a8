import { Stack, Text } from '@mantine/core';
import { Fragment, type ReactNode } from 'react';
import { WEEKDAYS } from '../format/calendar.ts';
import classes from './charts.module.css';
import { ShadeLegend, shadeOf } from './shades.tsx';
import { clockOf, usualHoursOf } from './usual-hours.ts';

const HOURS = Array.from({ length: 24 }, (_, hour) => hour);

/** A week as seven rows of 24 hours, shaded by the seconds spent in each. */
export function WeekHours({ hours }: { hours: number[][] }): ReactNode {
  const most = Math.max(...hours.flat());
  return (
    <Stack gap="xs">
      <div className={classes.week} aria-hidden>
        {WEEKDAYS.map((weekday, day) => (
          <Fragment key={weekday}>
            <span className={classes.weekday}>{weekday.slice(0, 3)}</span>
            {HOURS.map((hour) => (
              <span key={hour} className={classes.cell} data-shade={shadeOf(hours[day]?.[hour] ?? 0, most)} />
            ))}
          </Fragment>
        ))}
        <span />
        {[0, 6, 12, 18].map((hour) => (
          <span key={hour} className={classes.hour}>
            {clockOf(hour)}
          </span>
        ))}
      </div>
      <ShadeLegend least="Less time" most="More" />
      <Text size="sm">Mostly {usualHoursOf(hours)}.</Text>
    </Stack>
  );
}
