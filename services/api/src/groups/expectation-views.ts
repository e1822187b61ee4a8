import { WEEKDAYS } from '@sojourn/core/geo';
import { isoTimeOrNull, localDate } from '@sojourn/core/time';
import { deadlineAfter, type Expectation, groups, memberships } from '@sojourn/groups';
import { mayManage, watchedPlace } from '@sojourn/households';
import { clockTime, places } from '@sojourn/places';
import type { StoreAndClock } from '@sojourn/platform';
import { z } from 'zod';
import { id, timeOut } from '../http/schemas.ts';

const MOST_DAYS_OFF = 100;
const abort = true;

const date = z.iso.date({ error: 'must be a date such as 2026-03-04', abort });
const days = z
  .array(z.enum(WEEKDAYS))
  .min(1, { abort })
  .max(WEEKDAYS.length, { abort })
  .transform((chosen) => WEEKDAYS.filter((day) => chosen.includes(day)));
const daysOff = z
  .array(
    z
      .strictObject({ from: date, to: date.optional().describe('The last day off. Absent for a single day.') })
      .refine(({ from, to = from }) => from <= to, { path: ['to'], error: 'must not be before `from`', abort }),
  )
  .max(MOST_DAYS_OFF, { abort })
  .transform((ranges) => ranges.map(({ from, to = from }) => ({ from, to })));

export const expectationFields = z.strictObject({
  placeId: id,
  by: clockTime.describe('In the place’s zone.'),
  days,
  daysOff: daysOff.default([]),
});

export const expectationChange = z
  .strictObject({
    by: clockTime,
    days,
    daysOff: daysOff.describe('Replaces the list.'),
    skipToday: z.boolean().describe('Today is the date in the place’s zone. False takes the skip back.'),
  })
  .partial();

export const expectationSchema = z
  .object({
    id: z.string(),
    userId: z.string().describe('Who is expected.'),
    group: z.object({ id: z.string(), name: z.string() }).nullable(),
    placeId: z.string(),
    placeName: z.string(),
    timeZone: z.string(),
    by: z.string(),
    days: z.array(z.enum(WEEKDAYS)),
    daysOff: z.array(z.object({ from: z.string(), to: z.string() })),
    skipToday: z.boolean(),
    setBy: z.string().nullable().describe('Null once they have left the group.'),
    running: z.boolean().describe('False while the person does not share the place, or their own is private.'),
    nextAt: timeOut.nullable().describe('The next deadline.'),
    mayManage: z
      .boolean()
      .describe('You may change or delete it. The person expected may always skip or add days off.'),
  })
  .meta({ id: 'Expectation' });

/** It shows the schedule alone. Whether an alarm is being deferred would tell of a dwell. */
export async function expectationJson(
  { store, clock }: StoreAndClock,
  expectation: Expectation,
  callerId: string,
): Promise<z.infer<typeof expectationSchema>> {
  const { id, userId, groupId, placeId, timeZone, by, days, daysOff, skippedDate, setBy } = expectation;
  const [group, setter, place, watched] = await Promise.all([
    groupId ? store.get(groups, groupId, groupId) : undefined,
    groupId ? store.get(memberships, groupId, setBy) : { id: setBy },
    store.get(places, groupId ?? userId, placeId),
    watchedPlace(store, expectation),
  ]);
  return {
    ...{ id, userId, placeId, timeZone, by, days, daysOff },
    group: group ? { id: group.id, name: group.name } : null,
    placeName: place?.name ?? '',
    skipToday: skippedDate === localDate(clock.now(), timeZone),
    setBy: setter?.id ?? null,
    running: watched !== undefined,
    nextAt: isoTimeOrNull(deadlineAfter(expectation, clock.now())),
    mayManage: await mayManage(store, expectation, callerId),
  };
}
