import type { User } from '@sojourn/accounts/users/tables';
import { KINDS } from '@sojourn/destinations/kinds';
import { oneLine } from '@sojourn/destinations/template';
import type { VisitRecord } from '@sojourn/journal/tables';
import type { Platform } from '@sojourn/platform/platform';
import { allFinished } from '@sojourn/runtime/promises';
import { derivedId } from '@sojourn/runtime/tokens';
import { changeDelivery } from './actions.ts';
import { isInUse, tellChannels } from './channels.ts';
import { canBeTakenDown } from './choices.ts';
import { audienceOf, checkInOf, whyWithheld } from './destinations/audience.ts';
import { recheckShownPlaces } from './destinations/shown-places.ts';
import { enqueue, newDelivery } from './enqueue.ts';
import { deliveryKey, readVisitDeliveries } from './keys.ts';
import { messageFor } from './message.ts';
import { type Delivery, type Destination, destinations } from './tables.ts';
import { undoing } from './take-downs.ts';

export type VisitEvent = 'arrival' | 'departure' | 'question' | 'correction';

interface Plan {
  platform: Platform;
  user: User;
  visit: VisitRecord;
  destination: Destination;
}

/** A delivery that must not go is stored too: the injector skips it, with a reason that the user can read. */
async function planOne(plan: Plan, event: Exclude<VisitEvent, 'question'>, variant?: number): Promise<void> {
  const { platform, user, visit, destination } = plan;
  const checkIn = checkInOf(user, visit);
  if (!KINDS[destination.kind].events.includes(event) || (event === 'departure' && checkIn.leftAt === null)) return;
  const text = await messageFor(platform.store, user, visit, destination);
  const key = deliveryKey(user.id, visit.id, event, destination.id, variant);
  await enqueue(platform, user.id, newDelivery(key, destination, { event, createdAt: Date.now(), text, checkIn }));
}

/** Corrections are counted on the arrival, so that a repeat keeps its key and a change back gets a new one. */
async function planCorrection(plan: Plan): Promise<void> {
  const { platform, user, visit, destination } = plan;
  const { seenByOthers } = audienceOf(platform, user, destination);
  const isWithheld = visit.logOnly || whyWithheld(destination, seenByOthers, visit.place.id) !== undefined;
  const fingerprint = derivedId(visit.place.id, visit.arrivedAt, visit.leftAt ?? '');
  const key = deliveryKey(user.id, visit.id, 'arrival', destination.id);
  const arrival = await changeDelivery(platform, user.id, key, (found) => {
    if (!KINDS[destination.kind].carriesTime) return undefined;
    if (isWithheld) return canBeTakenDown(found) ? undoing(found) : undefined;
    if (found.corrected?.fingerprint === fingerprint) return undefined;
    return { ...found, corrected: { count: (found.corrected?.count ?? 0) + 1, fingerprint } };
  });
  if (!arrival || isWithheld) return;
  if (arrival.corrected) await planOne(plan, 'correction', arrival.corrected.count);
  // The correction may be what ends the visit.
  await planOne(plan, 'departure');
}

function ask(platform: Platform, user: User, visit: VisitRecord): Promise<void> {
  const checkIn = checkInOf(user, visit);
  return tellChannels(platform, user, {
    event: 'question',
    variant: '',
    text: `${checkIn.trial ? 'Trial: ' : ''}Check in at ${oneLine(visit.place.name)}?`,
    about: { checkIn, placeless: 'You stopped at a place that asks first. Check in?' },
  });
}

/** Stores and queues what `event` owes to the user's destinations. Safe to repeat. */
export async function planDeliveries(
  platform: Platform,
  user: User,
  visit: VisitRecord,
  event: VisitEvent,
): Promise<void> {
  if (event === 'correction') await recheckShownPlaces(platform.store, user.id);
  // A correction can move a check-in to a place that is only logged, which takes it out of calendars.
  if (visit.logOnly && event !== 'correction') return;
  if (visit.status !== (event === 'question' ? 'asking' : 'checked-in')) return;
  if (event === 'question') return ask(platform, user, visit);
  const planFor = async (destination: Destination): Promise<void> => {
    if (visit.origin === 'trial' && audienceOf(platform, user, destination).seenByOthers) return;
    const plan = { platform, user, visit, destination };
    if (event === 'correction') return planCorrection(plan);
    // A visit can be over by the time that it is checked in, as after a late yes.
    await allFinished([event === 'arrival' && planOne(plan, 'arrival'), planOne(plan, 'departure')]);
  };
  const all = await platform.store.all(destinations, user.id);
  // One destination's fault must not keep the check-in from the others.
  await allFinished(all.filter((destination) => destination.sendsCheckins && isInUse(destination)).map(planFor));
}

/** For a deleted visit: cancels what is unsent, forgets what was said, and with `undo` also takes posts down. */
export async function withdrawDeliveries(
  platform: Platform,
  userId: string,
  visitId: string,
  { undo }: { undo: boolean },
): Promise<void> {
  const withdraw = (delivery: Delivery): Delivery | null =>
    (undo || delivery.state === 'undoing') && canBeTakenDown(delivery)
      ? { ...undoing(delivery), withdrawn: true }
      : null;
  const planned = await readVisitDeliveries(platform.store, userId, visitId);
  await Promise.all(planned.map(({ id }) => changeDelivery(platform, userId, id, withdraw)));
  if (planned.some(({ destination }) => KINDS[destination.kind].currentPlace)) {
    await recheckShownPlaces(platform.store, userId);
  }
}
