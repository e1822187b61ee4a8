import type { User } from '@sojourn/accounts';
import { KINDS } from '@sojourn/destinations/kinds';
import { oneLine } from '@sojourn/destinations/template';
import type { VisitRecord } from '@sojourn/journal';
import { type InTransaction, inTransaction } from '@sojourn/platform';
import { derivedId } from '@sojourn/runtime/tokens';
import { changeDelivery } from './actions.ts';
import { canBeTakenDown } from './choices.ts';
import { audienceOf, checkInOf, whyWithheld } from './destinations/audience.ts';
import { recheckShownPlaces } from './destinations/shown-places.ts';
import { type EnqueueContext, enqueue, newDelivery } from './enqueue.ts';
import { deliveryKey, readVisitDeliveries } from './keys.ts';
import { messageFor } from './message.ts';
import { forEachDestination, type PlanningContext, tellChannels } from './notices.ts';
import type { Delivery, Destination } from './tables.ts';
import { undoing } from './take-downs.ts';

export type VisitEvent = 'arrival' | 'departure' | 'question' | 'correction';

interface Plan {
  transaction: PlanningContext;
  user: User;
  visit: VisitRecord;
  destination: Destination;
}

/** A delivery that must not go is stored too: the injector skips it, with a reason that the user can read. */
async function planOne(plan: Plan, event: Exclude<VisitEvent, 'question'>, variant?: number): Promise<void> {
  const { transaction, user, visit, destination } = plan;
  const checkIn = checkInOf(user, visit);
  if (!KINDS[destination.kind].events.includes(event) || (event === 'departure' && checkIn.leftAt === null)) return;
  const text = await messageFor(transaction.store, user, visit, destination, event);
  const key = deliveryKey(user.id, visit.id, event, destination.id, variant);
  const post = { event, createdAt: transaction.clock.now(), text, checkIn };
  await enqueue(transaction, user.id, newDelivery(key, destination, post));
}

/** Corrections are counted on the arrival, so that a repeat keeps its key and a change back gets a new one. */
async function planCorrection(plan: Plan): Promise<void> {
  const { transaction, user, visit, destination } = plan;
  const { seenByOthers } = audienceOf(transaction, user, destination);
  const isWithheld = visit.logOnly || whyWithheld(destination, seenByOthers, visit.place.id) !== undefined;
  const fingerprint = derivedId(visit.place.id, visit.arrivedAt, visit.leftAt ?? '');
  const key = deliveryKey(user.id, visit.id, 'arrival', destination.id);
  const arrival = await changeDelivery(transaction, user.id, key, (found) => {
    if (!KINDS[destination.kind].carriesTime) return undefined;
    if (isWithheld) return canBeTakenDown(found) ? undoing(found, transaction.clock.now()) : undefined;
    if (found.corrected?.fingerprint === fingerprint) return undefined;
    return { ...found, corrected: { count: (found.corrected?.count ?? 0) + 1, fingerprint } };
  });
  if (!arrival || isWithheld) return;
  if (arrival.corrected) await planOne(plan, 'correction', arrival.corrected.count);
  // The correction may be what ends the visit.
  await planOne(plan, 'departure');
}

function ask(transaction: PlanningContext, user: User, visit: VisitRecord): Promise<void> {
  const checkIn = checkInOf(user, visit);
  return tellChannels(transaction, user, {
    event: 'question',
    variant: '',
    text: `${checkIn.trial ? 'Trial: ' : ''}Check in at ${oneLine(visit.place.name)}?`,
    about: { checkIn, placeless: 'You stopped at a place that asks first. Check in?' },
  });
}

/** Stores and queues what `event` owes to the user's destinations. Safe to repeat. */
export function planDeliveries(
  context: PlanningContext,
  user: User,
  visit: VisitRecord,
  event: VisitEvent,
): Promise<void> {
  return inTransaction(context, async (transaction) => {
    if (event === 'correction') await recheckShownPlaces(transaction, user.id);
    // A correction can move a check-in to a place that is only logged, which takes it out of calendars.
    if (visit.logOnly && event !== 'correction') return;
    if (visit.status !== (event === 'question' ? 'asking' : 'checked-in')) return;
    if (event === 'question') return ask(transaction, user, visit);
    await forEachDestination(transaction, user.id, 'sendsCheckins', async (destination) => {
      if (visit.origin === 'trial' && audienceOf(transaction, user, destination).seenByOthers) return;
      const plan = { transaction, user, visit, destination };
      if (event === 'correction') return planCorrection(plan);
      if (event === 'arrival') await planOne(plan, 'arrival');
      // A visit can be over by the time that it is checked in, as after a late yes.
      await planOne(plan, 'departure');
    });
  });
}

/** For a deleted visit: cancels what is unsent, forgets what was said, and with `undo` also takes posts down. */
export async function withdrawDeliveries(
  transaction: InTransaction<EnqueueContext>,
  userId: string,
  visitId: string,
  { undo }: { undo: boolean },
): Promise<void> {
  const withdraw = (delivery: Delivery): Delivery | null =>
    (undo || delivery.state === 'undoing') && canBeTakenDown(delivery)
      ? { ...undoing(delivery, transaction.clock.now()), withdrawn: true }
      : null;
  const planned = await readVisitDeliveries(transaction.store, userId, visitId);
  await Promise.all(planned.map(({ id }) => changeDelivery(transaction, userId, id, withdraw)));
  if (planned.some(({ destination }) => KINDS[destination.kind].currentPlace)) {
    await recheckShownPlaces(transaction, userId);
  }
}
