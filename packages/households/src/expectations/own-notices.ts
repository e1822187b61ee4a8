import { getUser } from '@sojourn/accounts';
import type { Place } from '@sojourn/core/geo';
import { wallClock } from '@sojourn/core/time';
import { addNotice, dismissNotice, noticeId, tellChannels } from '@sojourn/delivery';
import { oneLine } from '@sojourn/destinations/template';
import type { Expectation } from '@sojourn/groups';
import { placeSummary } from '@sojourn/journal';
import type { InTransaction } from '@sojourn/platform';
import type { KnownVisit } from './outcome.ts';

interface Miss extends Pick<Expectation, 'id' | 'userId'> {
  place: Place;
  deadline: number;
}

function keyOf({ id, deadline }: Miss): string {
  return `missed ${id} ${deadline}`;
}

/** It has the date, as a notice stays on the dashboard for days. */
function deadlineText({ deadline, place: { timeZone } }: Miss): string {
  const part = (options: Intl.DateTimeFormatOptions): string =>
    new Date(deadline).toLocaleDateString('en-GB', { timeZone, ...options });
  const date = `${part({ weekday: 'long' })} ${part({ day: 'numeric', month: 'long' })}`;
  return `${wallClock(deadline, timeZone).clock} on ${date}`;
}

/** A channel that may not hear of the place is told without its name. */
async function tell(
  transaction: InTransaction,
  miss: Miss,
  words: (where: string) => string,
  visitId?: string,
): Promise<void> {
  const user = await getUser(transaction.store, miss.userId);
  if (!user) return;
  const checkIn = { id: visitId, place: placeSummary(miss.place) };
  await tellChannels(transaction, user, {
    event: 'notice',
    variant: noticeId(keyOf(miss)),
    text: words(oneLine(miss.place.name)),
    about: { checkIn, placeless: words('one of your places') },
  });
}

export async function tellOwnMiss(transaction: InTransaction, miss: Miss): Promise<void> {
  const words = (where: string): string =>
    `You were expected at ${where} by ${deadlineText(miss)}, and no arrival has been reported.`;
  await addNotice(transaction, miss.userId, { kind: 'missed-arrival', key: keyOf(miss), text: words(miss.place.name) });
  await tell(transaction, miss, words);
}

export async function tellOwnArrival(transaction: InTransaction, miss: Miss, visit: KnownVisit): Promise<void> {
  const { clock } = wallClock(visit.arrivedAt, miss.place.timeZone);
  const words = (where: string): string => `You reached ${where} at ${clock} (expected by ${deadlineText(miss)}).`;
  await dismissNotice(transaction.store, miss.userId, noticeId(keyOf(miss)));
  await tell(transaction, miss, words, visit.id);
}
