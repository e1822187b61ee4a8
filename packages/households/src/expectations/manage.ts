import { changeUser } from '@sojourn/accounts';
import { type Place, WEEKDAYS } from '@sojourn/core/geo';
import { localDate } from '@sojourn/core/time';
import { tellMember } from '@sojourn/delivery';
import {
  deadlineAfter,
  type Expectation,
  expectations,
  lockGroup,
  memberName,
  memberships,
  requireMember,
  rescheduled,
  type Schedule,
} from '@sojourn/groups';
import { places, requirePlace } from '@sojourn/places';
import { type InTransaction, inTransaction, type Platform } from '@sojourn/platform';
import { ConflictError, ForbiddenError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store';

/** Of one person: in each group, and of their own. */
const MOST_EXPECTATIONS = 20;

export type ExpectationDraft = Pick<Expectation, 'userId' | 'groupId' | 'placeId' | 'by' | 'days' | 'daysOff'>;
export type ExpectationChange = Partial<Pick<Schedule, 'by' | 'days' | 'daysOff'>> & { skipToday?: boolean };

/** The place as the person has it, while the expectation runs: while they share it or, if their own, it is not private. */
export async function watchedPlace(
  store: Store,
  { userId, groupId, placeId }: Expectation,
): Promise<Place | undefined> {
  const place = await store.get(places, userId, placeId);
  return place?.mode !== 'private' && place?.shared?.groupId === groupId ? place : undefined;
}

/** Whoever set it, or an owner of its group. */
export async function mayManage(store: Store, { groupId, setBy }: Expectation, callerId: string): Promise<boolean> {
  if (setBy === callerId) return true;
  return groupId !== undefined && (await store.get(memberships, groupId, callerId))?.role === 'owner';
}

/** Keeps apart the writers of the expectations that count towards one limit. */
function lock(store: Store, { userId, groupId }: ExpectationDraft): Promise<unknown> {
  return groupId ? lockGroup(store, groupId) : changeUser(store, userId, (same) => same);
}

async function save(store: Store, expectation: Expectation): Promise<void> {
  const { id, userId, groupId, placeId, by, days } = expectation;
  const others = (await store.all(expectations, userId)).filter((one) => one.groupId === groupId && one.id !== id);
  if (others.length >= MOST_EXPECTATIONS) {
    const where = groupId ? 'in one group' : 'of their own';
    throw new ConflictError(`A person can have ${MOST_EXPECTATIONS} expected arrivals ${where}. Delete one first.`);
  }
  // Two parents may well set the same one, and everyone would hear each alarm twice.
  if (others.some((one) => one.placeId === placeId && one.by === by && one.days.some((day) => days.includes(day)))) {
    throw new ConflictError(`An arrival there is already expected by ${by} on one of those days.`);
  }
  await store.put(expectations, userId, id, expectation);
}

async function tellPerson(transaction: InTransaction, expectation: Expectation, callerId: string): Promise<void> {
  const { userId, groupId, placeId, by, days } = expectation;
  if (!groupId || userId === callerId) return;
  const { store } = transaction;
  const [name, place] = await Promise.all([memberName(store, callerId), requirePlace(store, groupId, placeId)]);
  const named = WEEKDAYS.filter((day) => days.includes(day)).map((day) => day.charAt(0).toUpperCase() + day.slice(1));
  const when = named.length === WEEKDAYS.length ? 'every day' : `on ${named.join(', ')}`;
  const text = `${name} expects you at ${place.name} by ${by} ${when}. While you share that place, the group is told if you do not arrive.`;
  await tellMember(transaction, userId, { groupId, text, memberId: callerId });
}

/** Alarms go to followers, and whoever sets one means to hear it. */
async function followArrivals(store: Store, groupId: string, { setBy, userId, placeId }: Expectation): Promise<void> {
  await store.update(memberships, groupId, setBy, (membership) => {
    if (!membership || setBy === userId) return undefined;
    const { follows } = membership;
    if (follows.some((one) => one.userId === userId && one.placeId === placeId)) return undefined;
    return { ...membership, follows: [...follows, { userId, placeId, arrivals: true, departures: false }] };
  });
}

export function addExpectation(platform: Platform, callerId: string, draft: ExpectationDraft): Promise<Expectation> {
  const { userId, groupId, placeId } = draft;
  return inTransaction(platform, async (transaction) => {
    const { store, clock } = transaction;
    await lock(store, draft);
    if (groupId) {
      await requireMember(store, groupId, callerId);
      await store.require(memberships, groupId, userId, 'member');
    }
    const { timeZone, shared, mode } = await requirePlace(store, groupId ?? userId, placeId);
    if (shared) throw new ConflictError('That place is a group’s. Set the expected arrival in the group.');
    if (mode === 'private') throw new ConflictError('A private place has no arrivals to expect.');
    const [schedule, createdAt] = [{ ...draft, timeZone }, clock.now()];
    const deadline = deadlineAfter(schedule, createdAt);
    const expectation = { ...schedule, id: newId(), setBy: callerId, createdAt, deadline };
    await save(store, expectation);
    await tellPerson(transaction, expectation, callerId);
    if (groupId) await followArrivals(store, groupId, expectation);
    return expectation;
  });
}

type ExpectationKey = Pick<Expectation, 'userId' | 'id'>;

/** The person expected may skip it and change its days off, whoever set it. */
export function changeExpectation(
  platform: Platform,
  callerId: string,
  { userId, id }: ExpectationKey,
  { skipToday, ...change }: ExpectationChange,
): Promise<Expectation> {
  return inTransaction(platform, async (transaction) => {
    const { store, clock } = transaction;
    const before = await store.require(expectations, userId, id, 'expected arrival');
    await lock(store, before);
    const skip = skipToday !== undefined && {
      skippedDate: skipToday ? localDate(clock.now(), before.timeZone) : undefined,
    };
    const after = rescheduled(before, { ...change, ...skip }, clock.now());
    const isMoved = after.by !== before.by || after.days.join() !== before.days.join();
    if ((isMoved || callerId !== userId) && !(await mayManage(store, before, callerId))) {
      throw new ForbiddenError('Only whoever set it, or an owner of the group, may change that.');
    }
    await save(store, after);
    if (isMoved) await tellPerson(transaction, after, callerId);
    return after;
  });
}

export function deleteExpectation(store: Store, callerId: string, { userId, id }: ExpectationKey): Promise<void> {
  return store.transaction(async (transaction) => {
    const expectation = await transaction.require(expectations, userId, id, 'expected arrival');
    if (!(await mayManage(transaction, expectation, callerId))) {
      throw new ForbiddenError('Only whoever set it, or an owner of the group, may delete it.');
    }
    await transaction.remove(expectations, userId, id);
  });
}
