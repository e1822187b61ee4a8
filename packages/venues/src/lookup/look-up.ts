import { type User, users } from '@sojourn/accounts';
import { metresOutside, type Place, type Position, type Venue, wrapDegrees } from '@sojourn/core/geo';
import { DAY, HOUR, MINUTE } from '@sojourn/core/time';
import type { Platform } from '@sojourn/platform';
import type { Store } from '@sojourn/store';
import type { PhotonAnswer } from './photon.ts';
import { readSearchUrl } from './settings.ts';
import { lookUps } from './tables.ts';
import { awaitTurn, pauseTurns } from './turns.ts';

/** About 220 m. */
const SQUARE_DEGREES = 0.002;
/** Neither the position that is sent, nor any venue of its answer, then points at a private place. */
const PRIVATE_CLEARANCE_METRES = 400;
/** So that one user cannot get the installation banned. */
const MOST_A_DAY = 100;
const LONGEST_KEPT_MS = 30 * DAY;
/** As long as a question is open, so that its venues can be chosen. */
const SHORTEST_KEPT_MS = 6 * HOUR;
const PAUSE_AFTER_FAULT_MS = MINUTE;
const PAUSE_AFTER_REFUSAL_MS = 15 * MINUTE;
const LONGEST_PAUSE_MS = 7 * DAY;

export type LookUpContext = Pick<Platform, 'store' | 'database' | 'clock' | 'config' | 'log'>;

/** The centre of the grid's square that holds a position. */
function squareOf(position: Position): Position & { id: string } {
  const snap = (degrees: number, step: number): number => Number((Math.round(degrees / step) * step).toFixed(3));
  const lat = snap(position.lat, SQUARE_DEGREES);
  const widening = Math.min(1000, Math.round(1 / Math.cos((lat * Math.PI) / 180)));
  const lon = snap(wrapDegrees(snap(position.lon, SQUARE_DEGREES * widening)), SQUARE_DEGREES);
  return { id: `${lat},${lon}`, lat, lon };
}

/** What the provider has said for this user of the square around a position, if it has been asked. */
export async function lookedUpVenues(
  { store, clock }: Pick<Platform, 'store' | 'clock'>,
  user: User,
  position: Position,
): Promise<Venue[] | undefined> {
  const known = user.looksUpVenues ? await store.get(lookUps, user.id, squareOf(position).id) : undefined;
  return known && known.expiresAt > clock.now() ? known.venues : undefined;
}

async function ask(context: LookUpContext, searchUrl: string, square: Position): Promise<Venue[] | undefined> {
  const { askPhoton } = await import('./photon.ts');
  // The error is dropped, as it holds the position.
  const answer = await askPhoton(searchUrl, square, context.clock.now()).catch(
    (): PhotonAnswer => ({ status: 0, waitMs: undefined }),
  );
  if ('venues' in answer) return answer.venues;
  const { status, waitMs = [403, 429].includes(status) ? PAUSE_AFTER_REFUSAL_MS : PAUSE_AFTER_FAULT_MS } = answer;
  context.log.warn({ status: status || undefined, waitMs }, 'The search provider gave no venues, so look-ups pause');
  await pauseTurns(context, Math.min(waitMs, LONGEST_PAUSE_MS));
  return undefined;
}

/**
 * Asks the provider about the square around a position, where the user allows it and the answer is not known yet. It
 * gives up quietly where the provider is busy or failing.
 */
export async function lookUpAround(
  context: LookUpContext,
  user: User,
  position: Position,
  readPrivatePlaces: (store: Store, userId: string) => Promise<Place[]>,
): Promise<void> {
  const { database, clock, config } = context;
  const searchUrl = user.looksUpVenues && readSearchUrl(config.env);
  if (!searchUrl || (await lookedUpVenues({ store: database, clock }, user, position))) return;
  const square = squareOf(position);

  /** The version of the user's row, which a change of places or an erasure rewrites too, if they allow this. */
  async function permission(): Promise<number | undefined> {
    const row = await database.row(users, user.id, user.id);
    const hidden = await readPrivatePlaces(database, user.id);
    const isClear = hidden.every((place) => metresOutside(place, square) > PRIVATE_CLEARANCE_METRES);
    return isClear && row?.value.looksUpVenues && !row.value.suspended ? row.version : undefined;
  }

  const version = await permission();
  const today = await database.count(lookUps, user.id, { askedAt: { gt: clock.now() - DAY } });
  if (version === undefined || today >= MOST_A_DAY || !(await awaitTurn(context))) return;
  // Much can happen while waiting for a turn.
  if ((await permission()) !== version || (await lookedUpVenues({ store: database, clock }, user, position))) return;
  const venues = await ask(context, searchUrl, square);
  if (!venues) return;
  await database.transaction(async (transaction) => {
    const row = await transaction.row(users, user.id, user.id);
    if (row?.version !== version) return;
    transaction.lock(users, row);
    const askedAt = clock.now();
    const keptMs = Math.max(SHORTEST_KEPT_MS, Math.min(LONGEST_KEPT_MS, row.value.historyDays * DAY));
    await transaction.put(lookUps, user.id, square.id, { id: square.id, venues, askedAt, expiresAt: askedAt + keptMs });
  });
}
