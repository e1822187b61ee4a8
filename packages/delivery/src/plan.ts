import { isPerson, type User } from '@sojourn/accounts';
import { KINDS } from '@sojourn/destinations/kinds';
import type { Post } from '@sojourn/destinations/port';
import { oneLine } from '@sojourn/destinations/template';
import type { VisitRecord } from '@sojourn/journal';
import { type InTransaction, inTransaction } from '@sojourn/platform';
import { derivedId } from '@sojourn/runtime/tokens';
import { ownVenues } from '@sojourn/venues';
import { changeDelivery, waitingAgain } from './actions.ts';
import { canBeTakenDown, mayBePosted } from './choices.ts';
import { audienceOf, checkInOf, lacksYes, takesEvent, whyWithheld } from './destinations/audience.ts';
import { recheckShownPlaces } from './destinations/shown-places.ts';
import { type EnqueueContext, enqueue, newDelivery } from './enqueue.ts';
import { deliveryKey, readVisitDeliveries } from './keys.ts';
import { dashboardUrl } from './links.ts';
import { messageFor } from './message.ts';
import { reportPersonVisit } from './news/people.ts';
import { forEachDestination, type PlanningContext, tellChannels } from './notices.ts';
import { type Delivery, type Destination, deliveries } from './tables.ts';
import { undoing } from './take-downs.ts';

/** A `confirmation` is a yes that changes nothing. It only releases what waited for it. */
export type VisitEvent = 'arrival' | 'departure' | 'question' | 'correction' | 'confirmation';

interface Plan {
  transaction: PlanningContext;
  user: User;
  visit: VisitRecord;
  destination: Destination;
}

async function postFor(
  { transaction: { store, clock }, user, visit, destination }: Plan,
  event: Post['event'],
): Promise<Post> {
  const { venueIdOf } = KINDS[destination.kind];
  const venue = venueIdOf && visit.place.kind ? await store.get(ownVenues, user.id, visit.place.id) : undefined;
  return {
    event,
    createdAt: clock.now(),
    text: await messageFor(store, user, visit, destination, event, clock.now()),
    checkIn: checkInOf(user, visit),
    venueId: venue && venueIdOf?.(venue),
  };
}

/** A delivery that must not go is stored too: the injector skips it, with a reason that the user can read. */
async function planOne(
  plan: Plan,
  event: Exclude<VisitEvent, 'question' | 'confirmation'>,
  variant?: number,
): Promise<void> {
  const { transaction, user, visit, destination } = plan;
  const { leftAt } = checkInOf(user, visit);
  if (!takesEvent(destination, event) || (event === 'departure' && leftAt === null)) return;
  const key = deliveryKey(user.id, visit.id, event, destination.id, variant);
  await enqueue(transaction, user.id, newDelivery(key, destination, await postFor(plan, event)));
}

/**
 * An arrival that has not gone follows a change of its note or venue, so that neither a retry nor a resend posts words
 * that the user took back, or a wrong guess.
 */
async function rewriteUnsent(plan: Plan, key: string): Promise<void> {
  const { transaction, user, visit } = plan;
  const arrival = await transaction.store.get(deliveries, user.id, key);
  const planned = arrival?.post.checkIn;
  if (!arrival || !planned || mayBePosted(arrival)) return;
  const isRenamed =
    planned.place.kind === 'venue' && visit.place.kind === 'venue' && planned.place.id !== visit.place.id;
  if (!isRenamed && (planned.place.id !== visit.place.id || planned.note === visit.note)) return;
  const post = { ...(await postFor(plan, 'arrival')), createdAt: arrival.post.createdAt };
  await transaction.store.put(deliveries, user.id, key, { ...arrival, post });
}

/** Corrections are counted on the arrival, so that a repeat keeps its key and a change back gets a new one. */
async function planCorrection(plan: Plan, isChanged: boolean): Promise<void> {
  const { transaction, user, visit, destination } = plan;
  const { seenByOthers } = audienceOf(transaction, user, destination);
  const key = deliveryKey(user.id, visit.id, 'arrival', destination.id);
  await rewriteUnsent(plan, key);
  const isWithheld =
    visit.logOnly ||
    whyWithheld(destination, seenByOthers, visit.place) !== undefined ||
    (seenByOthers && lacksYes(visit, await transaction.store.get(deliveries, user.id, key)));
  const fingerprint = derivedId(
    visit.place.id,
    visit.arrivedAt,
    visit.leftAt ?? '',
    ...(visit.note ? [visit.note] : []),
  );
  const arrival = await changeDelivery(transaction, user.id, key, (found) => {
    // It was waiting for the yes to this venue that the user has now given.
    if (found.state === 'asking' && visit.place.kind && visit.confirmedAt)
      return waitingAgain(found, transaction.clock.now());
    if (!isChanged || !KINDS[destination.kind].carriesTime) return undefined;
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
  const [name, isVenue] = [oneLine(visit.place.name), visit.place.kind === 'venue'];
  const placeless = isVenue
    ? 'You have stopped somewhere. Open Sojourn to check in.'
    : 'You stopped at a place that asks first. Check in?';
  return tellChannels(transaction, user, {
    event: 'question',
    variant: '',
    text: isVenue ? `At ${name}?` : `${checkIn.trial ? 'Trial: ' : ''}Check in at ${name}?`,
    link: isVenue ? dashboardUrl(transaction) : undefined,
    about: { checkIn, placeless },
  });
}

/** Stores and queues what `event` owes to the user's destinations, or reports it to a person's group. Safe to repeat. */
export function planDeliveries(
  context: PlanningContext,
  user: User,
  visit: VisitRecord,
  event: VisitEvent,
): Promise<void> {
  return inTransaction(context, async (transaction) => {
    if (visit.unannounced) return;
    if (isPerson(user)) return reportPersonVisit(transaction, user, visit, event === 'arrival');
    const isRevision = event === 'correction' || event === 'confirmation';
    if (isRevision) await recheckShownPlaces(transaction, user.id);
    // A correction can move a check-in to a place that is only logged, which takes it out of calendars.
    if (visit.logOnly && event !== 'correction') return;
    if (visit.status !== (event === 'question' ? 'asking' : 'checked-in')) return;
    if (event === 'question') return ask(transaction, user, visit);
    await forEachDestination(transaction, user.id, 'sendsCheckins', async (destination) => {
      if (visit.origin === 'trial' && audienceOf(transaction, user, destination).seenByOthers) return;
      const plan = { transaction, user, visit, destination };
      if (isRevision) return planCorrection(plan, event === 'correction');
      if (event === 'arrival') await planOne(plan, 'arrival');
      // A visit can be over by the time that it is checked in, as after a late yes.
      await planOne(plan, 'departure');
    });
  });
}

/**
 * For a deleted visit: cancels what is unsent, forgets what was said, and with `undo` also takes posts down, from every
 * destination or from those that follow corrections.
 */
export async function withdrawDeliveries(
  transaction: InTransaction<EnqueueContext>,
  userId: string,
  visitId: string,
  { undo }: { undo: boolean | 'as-correction' },
): Promise<void> {
  const isUndone = ({ destination }: Delivery): boolean =>
    undo === 'as-correction' ? KINDS[destination.kind].carriesTime : undo;
  const withdraw = (delivery: Delivery): Delivery | null =>
    (isUndone(delivery) || delivery.state === 'undoing') && canBeTakenDown(delivery)
      ? { ...undoing(delivery, transaction.clock.now()), withdrawn: true }
      : null;
  const planned = await readVisitDeliveries(transaction.store, userId, visitId);
  await Promise.all(planned.map(({ id }) => changeDelivery(transaction, userId, id, withdraw)));
  if (planned.some(({ destination }) => KINDS[destination.kind].currentPlace)) {
    await recheckShownPlaces(transaction, userId);
  }
}
