import type { User } from '@sojourn/accounts/users/tables';
import type { Departure, Stay } from '@sojourn/core/detection/decision';
import { isVisitAtTime } from '@sojourn/core/detection/same-visit';
import { DAY } from '@sojourn/core/time/time';
import { notifyUser } from '@sojourn/delivery/notices';
import { planDeliveries } from '@sojourn/delivery/plan';
import { deletedDuring, hasDeletedTime } from '@sojourn/journal/deleted-visits';
import { isStanding, type VisitRecord, visitIdOf, visits } from '@sojourn/journal/tables';
import { changeVisit, getVisit } from '@sojourn/journal/visits';
import type { Platform } from '@sojourn/operations/open';
import { sortableTime } from '@sojourn/store/table';
import { nearMisses, retained, stays } from '@sojourn/tracking/history/tables';
import type { OutboxEntry } from '@sojourn/tracking/tables';

type Entry<Kind> = OutboxEntry & { kind: Kind };

async function recordVisit(platform: Platform, user: User, fresh: VisitRecord): Promise<void> {
  const { store } = platform;
  // On a second try the stored one counts: the user may have changed or deleted it since.
  const visit = (await store.insert(visits, user.id, fresh.id, fresh))
    ? fresh
    : await getVisit(store, user.id, fresh.id);
  if (visit?.status === 'checked-in') await planDeliveries(platform, user, visit, 'arrival');
  if (visit?.status === 'asking') await planDeliveries(platform, user, visit, 'question');
}

async function recordConfirmation(platform: Platform, user: User, entry: Entry<'confirmation'>): Promise<void> {
  const visit = await changeVisit(platform.store, user.id, entry.visitId, (asked) =>
    asked.number === null ? { ...asked, status: 'checked-in', number: entry.number, confirmedAt: entry.at } : undefined,
  );
  if (visit) await planDeliveries(platform, user, visit, 'arrival');
}

async function recordDeparture(platform: Platform, user: User, departure: Departure): Promise<void> {
  const visit = await platform.store.update(visits, user.id, visitIdOf(user.id, departure.visitId), (open) => {
    // It was deleted while under way, and the deletion holds for all of it.
    if (open && hasDeletedTime(open)) return { ...open, to: Math.max(open.to, departure.leftAt) };
    if (!isStanding(open) || open.corrected?.includes('leftAt')) return undefined;
    return { ...open, leftAt: Math.max(departure.leftAt, open.arrivedAt), leftUncertain: departure.uncertain };
  });
  if (visit?.status === 'checked-in') await planDeliveries(platform, user, visit, 'departure');
}

/** With its place gone, a deleted visit would come back as a stay. */
async function recordStay({ store }: Platform, user: User, stay: Stay): Promise<void> {
  if ((await deletedDuring(store, user.id, stay)).some((deleted) => isVisitAtTime(stay, deleted))) return;
  await store.put(stays, user.id, sortableTime(stay.from), { ...stay, ...retained(stay.to, user.historyDays) });
}

function warnOfClock(platform: Platform, user: User, { device, at, ahead }: Entry<'wrong-clock'>): Promise<unknown> {
  const text = ahead
    ? 'A device sent locations dated in the future, so they were set aside. Check its clock, and the server’s.'
    : 'A device sent locations dated years ago, so they were set aside. Its clock is wrong.';
  return notifyUser(platform, user.id, { kind: 'wrong-clock', key: `clock-${device}-${Math.floor(at / DAY)}`, text });
}

/** Writes one entry's effects. Every write is keyed by what it records, so a second try adds nothing. */
export function applyEntry(platform: Platform, user: User, entry: OutboxEntry): Promise<unknown> {
  const { store } = platform;
  switch (entry.kind) {
    case 'visit':
      return recordVisit(platform, user, entry.visit);
    case 'confirmation':
      return recordConfirmation(platform, user, entry);
    case 'departure':
      return recordDeparture(platform, user, entry);
    case 'near-miss': {
      const { nearMiss } = entry;
      return store.put(nearMisses, user.id, nearMiss.id, { ...nearMiss, ...retained(nearMiss.to, user.historyDays) });
    }
    case 'stay':
      return recordStay(platform, user, entry.stay);
    case 'wrong-clock':
      return warnOfClock(platform, user, entry);
  }
}
