import { HOUR, SECOND } from '@sojourn/core/time';
import {
  destinations,
  getOwner,
  heldKinds,
  invalidateShownPlace,
  isGroup,
  type ShownPlace,
  shownPlaces,
} from '@sojourn/delivery';
import { SendFailure } from '@sojourn/destinations/failure';
import { type GroupWhereabouts, isGroupWhereabouts, type Whereabouts } from '@sojourn/destinations/port';
import type { Platform } from '@sojourn/platform';
import { repeat, type Stoppable } from '@sojourn/runtime/repeat';
import { derivedId } from '@sojourn/runtime/tokens';
import type { Row } from '@sojourn/store';
import { showPlace } from './announcing.ts';
import { forgetDevices } from './group-whereabouts.ts';
import { whereaboutsFor } from './whereabouts.ts';

/** Longer than a request can take, so it serves as the lease too. */
const RECHECK_MS = 30 * SECOND;
const MOST_IN_FLIGHT = 1000;

/** The longer a destination has been out of reach, the less often it is tried. */
function retried(shown: ShownPlace, now: number): ShownPlace {
  const { failingSince = now } = shown;
  const waitMs = Math.min(Math.max((now - failingSince) / 4, 2 * SECOND), HOUR);
  return { fingerprint: null, dueAt: now + Math.round(waitMs), failingSince };
}

function fingerprintOf(here: Whereabouts | GroupWhereabouts): string {
  if (typeof here === 'string') return here;
  if (!isGroupWhereabouts(here)) return derivedId(here.place.id, here.place.name, here.arrivedAt);
  return derivedId(
    'members',
    ...here.members.flatMap((member) => [member.key, member.name, fingerprintOf(member.here)]),
  );
}

async function recheck(platform: Platform, due: Row<ShownPlace>): Promise<void> {
  const { store, clock } = platform;
  const { owner, id, value: shown } = due;
  // With no fingerprint, the place is sent again if this process dies before the end.
  const row = await store.replace(shownPlaces, due, { ...shown, fingerprint: null, dueAt: clock.now() + RECHECK_MS });
  if (!row) return;
  const [destination, held] = await Promise.all([store.get(destinations, owner, id), heldKinds(store)]);
  const holder = await getOwner(store, owner, destination);
  if (!holder || !destination) return store.remove(shownPlaces, owner, id);
  if (destination.status !== 'ready' || held.includes(destination.kind)) return;
  const here = await whereaboutsFor(platform, holder, destination);
  const fingerprint = fingerprintOf(here);
  // Only an arrival or an edit can change these, and both schedule a check themselves. A member may be renamed at any time.
  const isAtRest = !isGroup(holder) && (here === 'away' || !destination.enabled || !destination.sendsCheckins);
  let after: ShownPlace = { fingerprint, dueAt: isAtRest ? null : clock.now() + RECHECK_MS };
  if (fingerprint === shown.fingerprint) return void (await store.replace(shownPlaces, row, after));
  if ((destination.limitedUntil ?? 0) > clock.now()) return;
  const startedAt = clock.now();
  try {
    await showPlace(platform, holder, destination, here);
    if (isGroupWhereabouts(here)) await forgetDevices(platform, owner, id, here.gone);
  } catch (error) {
    if (!(error instanceof SendFailure)) throw error;
    after = retried(shown, clock.now());
  }
  if (await store.replace(shownPlaces, row, after)) return;
  // The row changed meanwhile, so the place just sent may have overwritten a newer one. The wait before sending again
  // keeps two injectors from overtaking each other for ever.
  await invalidateShownPlace(store, owner, destination, clock.now() + 2 * (clock.now() - startedAt));
}

/**
 * Keeps each destination's current place up to date. Much that makes it stale sends no event, such as a pause, a deletion or
 * a place made private, so it is checked at intervals for as long as it names a place.
 */
export function startCurrentPlaceSync(platform: Platform): Stoppable {
  const { store, clock, log } = platform;
  const inFlight = new Map<string, Promise<void>>();
  const search = repeat({ name: 'The search for stale places', everyMs: SECOND, log }, async () => {
    for (const row of await store.due(shownPlaces, { upTo: clock.now(), limit: MOST_IN_FLIGHT - inFlight.size })) {
      if (inFlight.has(row.id)) continue;
      const work = recheck(platform, row)
        .catch((err) => log.warn({ err, destination: row.id }, 'A current place was left to be checked again'))
        .finally(() => inFlight.delete(row.id));
      inFlight.set(row.id, work);
    }
  });
  return {
    async stop() {
      await search.stop();
      await Promise.all(inFlight.values());
    },
  };
}
