import { currentPause, type User } from '@sojourn/accounts';
import { pauseDuring, REPORTED_WITHIN_MS, type Rules, type Stay } from '@sojourn/core/detection';
import { distanceMetres, type Position } from '@sojourn/core/geo';
import {
  isGuessed,
  momentOfStay,
  requireStay,
  SAME_SPOT_METRES,
  timeOfVisit,
  unstoredStays,
  type VenueChoice,
  type VisibleStay,
  type VisitRecord,
  visitIdOf,
} from '@sojourn/journal';
import { loadRules } from '@sojourn/places';
import { type InTransaction, inTransaction, type Platform, type StoreAndClock } from '@sojourn/platform';
import { ConflictError, NotFoundError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import { PrivacyMask, trackForUpdate } from '@sojourn/tracking';
import { corrected } from '../corrections.ts';
import { canBecome, checkInDuring } from '../unannounced.ts';
import { followVisit } from './follow.ts';
import { type ChosenVenue, checkIn, isAtVenue, keptPlace, resolveVenue, visitOfStay } from './new-visit.ts';
import { alreadyThere, confirmVenue } from './questions.ts';
import { placesOnGround, visitsAround } from './same-stay.ts';
import { endVisit, visitsOfStay } from './times.ts';

export interface VenueCheckin {
  venue: VenueChoice;
  note?: string;
}

export function findStay(context: StoreAndClock, user: User, id: string): Promise<VisibleStay | undefined> {
  return requireStay(context, user, id).catch((error) => {
    if (error instanceof NotFoundError) return undefined;
    throw error;
  });
}

type Target = { stay: VisibleStay; visit?: undefined } | { visit: VisitRecord };

/** The stay with this id, or else the question or check-in that stands for it. */
async function requireTarget(transaction: InTransaction, user: User, stayId: string): Promise<Target> {
  const { store, clock } = transaction;
  const stay = await findStay(transaction, user, stayId);
  if (stay) {
    // A file's stay can lie beside or around a visit, and still be its own.
    const visit = (await visitsOfStay(transaction, user.id, stay)).findLast(
      ({ status }) => !stay.importId || status === 'asking',
    );
    return visit ? { visit } : { stay };
  }
  const at = momentOfStay(stayId);
  const around = at === undefined ? [] : await visitsAround(store, user.id, { from: at, to: at });
  const visit = around.findLast((one) => one.spot && timeOfVisit(one, clock.now()).to >= (at ?? 0));
  if (!visit || (await PrivacyMask.load(store, user)).hidesVisit(visit)) throw new NotFoundError('stay');
  return { visit };
}

/** Nothing from a pause is delivered, and nothing that is checked in during one. */
async function checkInAnew(
  transaction: InTransaction,
  user: User,
  rules: Rules,
  stay: Stay & { isUnderWay: boolean },
  { venue, ...fields }: { venue: ChosenVenue } & Pick<VisitRecord, 'note' | 'origin'>,
): Promise<VisitRecord> {
  const now = transaction.clock.now();
  const place = await keptPlace(transaction.store, user.id, venue);
  const logOnly = Boolean(pauseDuring(rules, stay.from, stay.to) ?? pauseDuring(rules, now, now));
  const draft = visitOfStay(visitIdOf(user.id, newId()), stay, place, now);
  const visit = await checkIn(transaction, user, { ...draft, ...fields, logOnly, confirmedAt: now });
  if (stay.isUnderWay) await followVisit(transaction, user.id, visit);
  return visit;
}

/** The same holds where the stay has an open question, of which a tap on the stay shows nothing. */
function confirmByTap(
  transaction: InTransaction,
  user: User,
  visit: VisitRecord,
  venue: ChosenVenue,
  note?: string,
): Promise<VisitRecord> {
  const isHeldBack = visit.status === 'asking' && currentPause(user, transaction.clock.now());
  return confirmVenue(transaction, user, isHeldBack ? { ...visit, logOnly: true } : visit, venue, note);
}

/** Confirms a stay's venue. A second tap, or one beside an answer to its question, gives the same check-in. */
export async function checkInAtStay(
  platform: Platform,
  user: User,
  stayId: string,
  { venue: choice, note }: VenueCheckin,
): Promise<VisitRecord> {
  const seen = await inTransaction(platform, (transaction) => requireTarget(transaction, user, stayId));
  const venue = await resolveVenue(
    platform,
    user,
    seen.visit ? (seen.visit.spot ?? seen.visit.place) : seen.stay,
    choice,
  );
  return inTransaction(platform, async (transaction) => {
    await trackForUpdate(transaction, user.id);
    const target = await requireTarget(transaction, user, stayId);
    if (!target.visit) {
      const rules = await loadRules(transaction.store, user);
      return checkInAnew(transaction, user, rules, target.stay, { venue, note, origin: 'detected' });
    }
    if (target.visit.status === 'checked-in' && target.visit.number === null) throw alreadyThere(target.visit);
    return confirmByTap(transaction, user, target.visit, venue, note);
  });
}

/** The visits and questions that are going on now. */
async function visitsUnderWay({ store, clock }: InTransaction, userId: string): Promise<VisitRecord[]> {
  const now = clock.now();
  const around = await visitsAround(store, userId, { from: now - REPORTED_WITHIN_MS, to: now + REPORTED_WITHIN_MS });
  return around.filter((visit) => visit.leftAt === null && timeOfVisit(visit, now).to >= now);
}

/** Checks in at a venue from where the user says that they are. It joins the stay that a phone reports there, if any. */
export async function checkInHere(
  platform: Platform,
  user: User,
  position: Position,
  { venue: choice, note }: VenueCheckin,
): Promise<VisitRecord> {
  const refusePrivate = async ({ store }: StoreAndClock): Promise<void> => {
    if ((await PrivacyMask.load(store, user)).hidesStay(position))
      throw new ConflictError('You are in or beside a private place, which has no check-ins.');
  };
  await refusePrivate(platform);
  const venue = await resolveVenue(platform, user, position, choice);
  const isHere = (other: Position): boolean => distanceMetres(other, position) <= SAME_SPOT_METRES;
  return inTransaction(platform, async (transaction) => {
    const now = transaction.clock.now();
    const track = await trackForUpdate(transaction, user.id);
    await refusePrivate(transaction);
    const [rules, current] = await Promise.all([
      loadRules(transaction.store, user),
      visitsUnderWay(transaction, user.id),
    ]);
    const ground = placesOnGround(rules, position).map(({ id }) => id);
    const atPlaces = current.filter(({ place, status }) => status === 'checked-in' && ground.includes(place.id));
    const checkedIn = atPlaces.find(({ unannounced }) => !unannounced);
    if (checkedIn) throw alreadyThere(checkedIn);
    const logOnly = pauseDuring(rules, now, now) !== undefined;
    const unannounced = atPlaces.find((visit) => canBecome(visit, { from: now, to: null, logOnly }, rules, now));
    if (unannounced) {
      const moved = corrected(unannounced, { place: await keptPlace(transaction.store, user.id, venue) });
      return checkInDuring(transaction, user, moved, { note, logOnly, late: false });
    }
    const atVenues = current.filter(({ place }) => place.kind === 'venue');
    const nearby = atVenues.filter((visit) => isHere(visit.spot ?? visit.place));
    const unconfirmed = nearby.find((visit) => visit.status === 'asking' || isGuessed(visit));
    if (unconfirmed) return confirmByTap(transaction, user, unconfirmed, venue, note);
    const same = atVenues.find((visit) => isAtVenue(visit, venue) && (nearby.includes(visit) || !('key' in venue)));
    if (same?.status === 'checked-in') throw alreadyThere(same);
    // The user has gone next door, which is too close for a phone to tell.
    for (const visit of nearby) await endVisit(transaction, user, visit, now, false);
    const open = nearby.length > 0 ? [] : await unstoredStays(transaction, user, track, rules);
    const stay = open.find((one) => one.isUnderWay && isHere(one));
    const byHand = { lat: position.lat, lon: position.lon, from: now, to: now, isUnderWay: true };
    return checkInAnew(transaction, user, rules, stay ?? byHand, { venue, note, origin: stay ? 'detected' : 'manual' });
  });
}
