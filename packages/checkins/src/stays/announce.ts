import { requireUser, type User } from '@sojourn/accounts';
import { pauseDuring, type Stay, trackOf } from '@sojourn/core/detection';
import { distanceMetres } from '@sojourn/core/geo';
import { DAY, HOUR, MINUTE, SECOND } from '@sojourn/core/time';
import { planDeliveries } from '@sojourn/delivery';
import {
  deletedVisits,
  guessVenues,
  isKnownVisit,
  QUESTION_OPEN_MS,
  SAME_SPOT_METRES,
  SURE,
  timeOfVisit,
  type VenueGuess,
  type VisibleStay,
  visibleStays,
  visits,
} from '@sojourn/journal';
import { loadRules } from '@sojourn/places';
import { timeZoneOf } from '@sojourn/places/build-place';
import { type InTransaction, inTransaction, type Platform, type StoreAndClock } from '@sojourn/platform';
import { sortableTime } from '@sojourn/store';
import { getTrack, PrivacyMask, trackForUpdate } from '@sojourn/tracking';
import { findStay } from './confirm.ts';
import { followVisit } from './follow.ts';
import { type ChosenVenue, checkIn, keptPlace, resolveVenue, visitOfStay } from './new-visit.ts';
import { questionIdOf } from './questions.ts';
import { visitsAround } from './same-stay.ts';
import { type StayTask, stayTasks } from './tables.ts';

/** Unless the person was known to be there this recently, the stay is left for Timeline. */
const FRESH_MS = 15 * MINUTE;
/** A stay found in a backlog waits for the rest of it, which shows whether the person is still there. */
const BACKLOG_WAIT_MS = 5 * SECOND;
const MOST_OFFERED = 4;
/** The least chance that one of the venues on offer is right. */
const PLAUSIBLE = 0.3;
/** Coming back to a spot within this is no news. */
const RETURN_MS = HOUR;
/** After this many questions at one spot without a yes, as at a home that is no place, Sojourn stops asking there. */
const MOST_PASSED_OVER = 3;
const PASSED_OVER_FOR_MS = 90 * DAY;

/** The processor only notes the stay, as guessing its venue can take a look-up. */
export async function noteStaying(
  { store, clock }: InTransaction,
  userId: string,
  { stay, late }: { stay: Stay; late: boolean },
): Promise<void> {
  const now = clock.now();
  if (now - stay.to > DAY) return;
  const id = sortableTime(stay.from);
  await store.put(stayTasks, userId, id, {
    id,
    kind: 'announce',
    seenAt: stay.to,
    dueAt: now + (late ? BACKLOG_WAIT_MS : 0),
  });
}

/** The task's stay, if the user wants to hear of it now. */
async function stayToAnnounce(context: StoreAndClock, user: User, task: StayTask): Promise<VisibleStay | undefined> {
  if (user.suspended || (user.elsewhere ?? 'record') === 'record') return undefined;
  const { store, clock } = context;
  const [stay, track, rules] = await Promise.all([
    findStay(context, user, task.id),
    getTrack(store, user.id),
    loadRules(store, user),
  ]);
  const now = clock.now();
  if (!stay || !track || pauseDuring(rules, stay.from, now)) return undefined;
  const heardAt = trackOf(track.state, track.state.followed)?.time ?? 0;
  const seenAt = stay.isUnderWay ? Math.max(task.seenAt ?? 0, heardAt) : stay.to;
  return now - seenAt <= FRESH_MS ? stay : undefined;
}

/** Whether the user has a visit or a question there already, or had within the hour. */
async function isReturn({ store, clock }: InTransaction, userId: string, stay: Stay): Promise<boolean> {
  const from = stay.from - RETURN_MS;
  return (await visitsAround(store, userId, { from, to: stay.to })).some(
    (visit) =>
      (visit.spot || visit.place.kind === 'venue') &&
      distanceMetres(visit.spot ?? visit.place, stay) <= SAME_SPOT_METRES &&
      timeOfVisit(visit, clock.now()).to >= from,
  );
}

/** Whether the user has shown, by leaving questions about that spot without a yes, that they want no more. */
async function isUnwanted(platform: Platform, user: User, stay: Stay, offered: VenueGuess[]): Promise<boolean> {
  const { store } = platform;
  const [lastYes] = await store.values(visits, user.id, {
    where: { placeId: { in: offered.map(({ id }) => id) }, confirmedAt: { ne: null } },
    orderBy: 'arrivedAt',
    descending: true,
    limit: 1,
  });
  const from = Math.max(stay.from - PASSED_OVER_FOR_MS, lastYes?.arrivedAt ?? 0);
  const earlier = (await visibleStays(platform, user, { from, to: stay.from })).filter(
    (other) => distanceMetres(other, stay) <= SAME_SPOT_METRES,
  );
  const dropped = await Promise.all(
    earlier.map(({ id }) => store.get(deletedVisits, user.id, questionIdOf(user.id, id))),
  );
  const passedOver = earlier.filter((_, index) => dropped[index]);
  return passedOver.length >= MOST_PASSED_OVER || passedOver.some(({ to }) => stay.from - to < RETURN_MS);
}

interface Offer {
  guesses: VenueGuess[];
  /** The best guess, where it is enough to check in. */
  sure?: ChosenVenue;
}

async function offerFor(platform: Platform, user: User, stay: VisibleStay): Promise<Offer | undefined> {
  const [guesses = []] = await guessVenues(platform, user, [stay], { mayLookUp: true, limit: MOST_OFFERED });
  const [best] = guesses;
  const chance = guesses.reduce((sum, { probability }) => sum + probability, 0);
  if (!best || chance < PLAUSIBLE || (await isUnwanted(platform, user, stay, guesses))) return undefined;
  // A first visit always asks: a stay beside the only listed shop may be at a friend's home.
  const isSure = user.elsewhere === 'sure' && best.source === 'own' && best.probability >= SURE;
  return { guesses, sure: isSure ? await resolveVenue(platform, user, stay, { id: best.id }) : undefined };
}

async function announce(transaction: InTransaction, userId: string, task: StayTask, offer: Offer): Promise<void> {
  const { store, clock } = transaction;
  await trackForUpdate(transaction, userId);
  // Anything may have changed during the look-up.
  const user = await requireUser(store, userId);
  const stay = await stayToAnnounce(transaction, user, task);
  const [best] = offer.guesses;
  if (!stay || !best || (await isReturn(transaction, userId, stay))) return;
  const id = questionIdOf(userId, stay.id);
  if ((await isKnownVisit(store, userId, id)) || (await PrivacyMask.load(store, user)).hidesStay(best)) return;
  const { name, lat, lon, category, credit } = best;
  const guessed = { id: best.id, name, lat, lon, category, credit, kind: 'venue' as const, timeZone: timeZoneOf(best) };
  const visit = visitOfStay(id, stay, guessed, clock.now());
  if (offer.sure && user.elsewhere === 'sure') {
    await checkIn(transaction, user, { ...visit, place: await keptPlace(store, userId, offer.sure) });
  } else {
    const { guesses } = offer;
    const question = { ...visit, status: 'asking' as const, guesses, askUntil: clock.now() + QUESTION_OPEN_MS };
    await store.put(visits, userId, id, question);
    await planDeliveries(transaction, user, question, 'question');
  }
  if (stay.isUnderWay) await followVisit(transaction, userId, visit);
}

/** Asks about the stay, checks in there, or passes over it. The task goes in the same commit. */
export async function settleAnnouncement(platform: Platform, user: User, task: StayTask): Promise<void> {
  const stay = await stayToAnnounce(platform, user, task);
  const offer = stay && (await offerFor(platform, user, stay));
  await inTransaction(platform, async (transaction) => {
    await transaction.store.remove(stayTasks, user.id, task.id);
    if (offer) await announce(transaction, user.id, task, offer);
  });
}
