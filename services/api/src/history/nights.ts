import type { User } from '@sojourn/accounts';
import type { KeptFix } from '@sojourn/core/detection';
import type { Fix } from '@sojourn/core/geo';
import { DAY, HOUR, type TimeRange } from '@sojourn/core/time';
import type { StoreAndClock } from '@sojourn/platform';
import { visibleFixBatches } from '@sojourn/tracking';

/** 3 a.m. in solar time, which needs no time zone and is within about two hours of the local clock. */
const DEAD_OF_NIGHT_MS = 3 * HOUR;
/** A phone that went quiet at home in the early evening was still there at night. */
const LONGEST_SILENCE_MS = 12 * HOUR;

function nextDeadOfNight({ time, lon }: Fix): number {
  const shift = (lon / 360) * DAY - DEAD_OF_NIGHT_MS;
  return Math.ceil((time + shift) / DAY) * DAY - shift;
}

/** The last fix before the dead of each night. */
export async function nightPositions(context: StoreAndClock, user: User, range: TimeRange): Promise<Fix[]> {
  const nights: Fix[] = [];
  let last: KeptFix | undefined;
  const passTo = (time: number): void => {
    if (!last || last.private) return;
    const night = nextDeadOfNight(last);
    if (night < time && night - last.time <= LONGEST_SILENCE_MS) nights.push(last);
  };
  for await (const fixes of visibleFixBatches(context, user, range)) {
    for (const fix of fixes) {
      passTo(fix.time);
      last = fix;
    }
  }
  passTo(range.to);
  return nights;
}
