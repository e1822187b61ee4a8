import { setTimeout as sleep } from 'node:timers/promises';
import { getUser } from '@sojourn/accounts';
import { MINUTE, SECOND } from '@sojourn/core/time';
import { visits } from '@sojourn/journal';
import { EVERYONE } from '@sojourn/store';
import { deadLetters, readKeptFixes } from '@sojourn/tracking';

const SAMPLED_PHONES = 2000;
const LONGEST_DELIVERY_MS = 2 * MINUTE;

/** Timers go on making check-ins after the last fix, so only those that have been made by now are waited for. */
async function undeliveredCheckins({ platform, startAt, receiver }) {
  const where = { recordedAt: { gt: startAt, lte: Date.now() } };
  let missing = [];
  for await (const rows of platform.store.pages(visits, EVERYONE, { where })) {
    missing.push(...rows.filter(({ value }) => value.number !== null).map(({ id }) => id));
  }
  for (
    const endsAt = Date.now() + LONGEST_DELIVERY_MS;
    missing.length > 0 && Date.now() < endsAt;
    await sleep(SECOND)
  ) {
    missing = missing.filter((id) => !receiver.ids.has(id));
  }
  return missing.length;
}

/** Fixes that a sample of phones were told are durable, and that their history lacks. */
async function unkeptFixes({ platform, phones, startAt }) {
  let lost = 0;
  for (const { userId, accepted = 0 } of phones.filter((_, n) => n % Math.ceil(phones.length / SAMPLED_PHONES) === 0)) {
    const user = await getUser(platform.store, userId);
    lost += Math.max(0, accepted - (await readKeptFixes(platform, user, { from: startAt, to: Date.now() })).length);
  }
  return lost;
}

/** Call once the traffic has stopped and the queue has emptied, while the server still runs. */
export async function countLosses(fleet) {
  return {
    checkins: await undeliveredCheckins(fleet),
    fixes: await unkeptFixes(fleet),
    deadLetters: await fleet.platform.store.count(deadLetters, EVERYONE),
  };
}
