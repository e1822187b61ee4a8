import { attempts } from '@sojourn/accounts';
import { HOUR, MINUTE } from '@sojourn/core/time';
import type { Platform } from '@sojourn/platform';
import { derivedId } from '@sojourn/runtime/tokens';
import { SYSTEM } from '@sojourn/store';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { networkOf } from '../http/proxies.ts';
import { tooMany } from '../http/rate-limit.ts';

/** One address runs out long before the account does, so that a stranger cannot lock its owner out from there. */
const LIMITS = {
  address: { max: 50, withinMs: 15 * MINUTE },
  accountAtAddress: { max: 10, withinMs: 15 * MINUTE },
  account: { max: 30, withinMs: 15 * MINUTE },
  // A code is good for its own half minute, and for one either side.
  usesOfCode: { max: 1, withinMs: 2 * MINUTE },
  signUpsAtAddress: { max: 30, withinMs: HOUR },
  providerSignInsAtAddress: { max: 300, withinMs: 15 * MINUTE },
  resetsAtAddress: { max: 20, withinMs: HOUR },
  groupCodesAtAddress: { max: 50, withinMs: 15 * MINUTE },
  groupCodesOfUser: { max: 10, withinMs: 15 * MINUTE },
  resetMails: { max: 3, withinMs: HOUR },
};

type Counter = [limit: keyof typeof LIMITS, ...who: string[]];

type Context = Pick<Platform, 'store' | 'clock' | 'vault'>;

function idOf({ vault }: Context, counter: Counter): string {
  return derivedId(vault.keyFor('attempts').toString('hex'), ...counter);
}

/** Counts one try, in the store so that every process shares the count. Gives how long to wait, or 0 to go on. */
export async function countTry(platform: Context, counter: Counter): Promise<number> {
  const { max, withinMs } = LIMITS[counter[0]];
  let waitMs = 0;
  await platform.store.update(attempts, SYSTEM, idOf(platform, counter), (found) => {
    const now = platform.clock.now();
    const { count, expiresAt } = found && found.expiresAt > now ? found : { count: 0, expiresAt: now + withinMs };
    waitMs = count >= max ? expiresAt - now : 0;
    return waitMs > 0 ? undefined : { count: count + 1, expiresAt };
  });
  return waitMs;
}

export async function hasRunOut(platform: Context, counter: Counter): Promise<boolean> {
  const found = await platform.store.get(attempts, SYSTEM, idOf(platform, counter));
  return found !== undefined && found.expiresAt > platform.clock.now() && found.count >= LIMITS[counter[0]].max;
}

export async function requireTry(platform: Context, reply: FastifyReply, counter: Counter): Promise<void> {
  const waitMs = await countTry(platform, counter);
  if (waitMs > 0) throw tooMany(reply, 'tries', waitMs);
}

function countersOf({ ip }: FastifyRequest, email: string | undefined): Counter[] {
  const address = networkOf(ip);
  if (email === undefined) return [['address', address]];
  return [
    ['address', address],
    ['accountAtAddress', email, address],
    ['account', email],
  ];
}

/** A try is counted beforehand, so that guesses sent together gain nothing, and refunded if it was right. */
async function countingFailures<Result>(
  platform: Context,
  reply: FastifyReply,
  counters: Counter[],
  check: () => Promise<Result>,
): Promise<Result> {
  for (const counter of counters) await requireTry(platform, reply, counter);
  const result = await check();
  const refund = (counter: Counter): Promise<unknown> =>
    platform.store.update(attempts, SYSTEM, idOf(platform, counter), (found) =>
      found && found.count > 1 ? { ...found, count: found.count - 1 } : null,
    );
  await Promise.all(counters.map(refund));
  return result;
}

/** Runs a check of a password or of a code for signing in. */
export function limitingGuesses<Result>(
  platform: Context,
  { request, reply, email }: { request: FastifyRequest; reply: FastifyReply; email?: string },
  check: () => Promise<Result>,
): Promise<Result> {
  return countingFailures(platform, reply, countersOf(request, email), check);
}

/** Runs a check of a group's invitation code, which is short enough to type. */
export function limitingCodeGuesses<Result>(
  platform: Context,
  { ip, user }: FastifyRequest,
  reply: FastifyReply,
  check: () => Promise<Result>,
): Promise<Result> {
  const ofUser: Counter[] = user ? [['groupCodesOfUser', user.id]] : [];
  return countingFailures(platform, reply, [...ofUser, ['groupCodesAtAddress', networkOf(ip)]], check);
}

/** After a reset, so that earlier wrong guesses do not keep the owner out. */
export async function forgiveGuesses(platform: Context, request: FastifyRequest, email: string): Promise<void> {
  const counters = countersOf(request, email).filter(([limit]) => limit !== 'address');
  await Promise.all(counters.map((counter) => platform.store.remove(attempts, SYSTEM, idOf(platform, counter))));
}
