import { isDeepStrictEqual } from 'node:util';
import { type OpenSilence, openSilenceAt, placeTimeId } from '@sojourn/core/detection';
import { changeVisit, visitIdOf } from '@sojourn/journal';
import type { Store } from '@sojourn/store';
import type { UserContext } from './record-events.ts';

export async function setOpenSilence(
  store: Store,
  userId: string,
  visitId: string,
  openSilence: OpenSilence | undefined,
): Promise<void> {
  await changeVisit(store, userId, visitId, (visit) =>
    visit.leftAt !== null || isDeepStrictEqual(visit.openSilence, openSilence) ? undefined : { ...visit, openSilence },
  );
}

/** Tells the open visits when their phone falls silent and when it is heard again, as no fix does the first. */
export async function noteOpenSilence({ transaction, user, rules, track, now }: UserContext): Promise<void> {
  const open = track.state.visits.filter(({ dwell }) => !dwell);
  const silence = open.length > 0 ? openSilenceAt(track.state, rules, now) : undefined;
  if (isDeepStrictEqual(silence, track.openSilence)) return;
  track.openSilence = silence;
  for (const { placeId, openedAt } of open) {
    await setOpenSilence(transaction.store, user.id, visitIdOf(user.id, placeTimeId(placeId, openedAt)), silence);
  }
}
