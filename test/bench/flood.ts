// Loads that go as fast as the server takes them. A lane is a list of what one sender sends, each after the last's answer.
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE } from '@sojourn/core/time';
import { visits } from '@sojourn/journal';
import { EVERYONE } from '@sojourn/store';
import { deadLetters } from '@sojourn/tracking';
import { until } from '../support/wait.ts';
import { Connection, uploadAt } from './phones.ts';

const POLL_MS = 20;
const LONGEST_WAIT_MS = 10 * MINUTE;

/** Phones take turns, round after round. Each keeps to one lane, so that its fixes stay in order. */
export function inTurns(phones, laneCount, [from, to], make) {
  const lanes = Array.from({ length: Math.min(laneCount, phones.length) }, () => []);
  for (let round = from; round < to; round++) {
    for (const [n, phone] of phones.entries()) lanes[n % lanes.length].push(make(phone, round));
  }
  return lanes;
}

/** A population's uploads for a range of the minutes of its lives. */
export function uploadsOf({ phones, startAt }, laneCount, minutes) {
  return inTurns(phones, laneCount, minutes, (phone, minute) =>
    Buffer.from(uploadAt(phone, phone.life.fixAt(minute), startAt + minute * MINUTE)),
  );
}

export function flood(lanes, send) {
  return Promise.all(
    lanes.map(async (items, lane) => {
      for (const item of items) await send(item, lane);
    }),
  );
}

/** A `send` for uploads, with a connection for each lane. They stay open until the server ends. */
export function sendingTo(url) {
  const connections = [];
  return async (upload, lane) => {
    connections[lane] ??= new Connection(url);
    if (!(await connections[lane].send(upload))) throw new Error('An upload got no 200.');
  };
}

export async function queueEmptied({ queue }) {
  for (
    const endsAt = Date.now() + LONGEST_WAIT_MS;
    (await queue.backlog('inputs')).messages > 0;
    await sleep(POLL_MS)
  ) {
    if (Date.now() > endsAt) throw new Error('The queue did not empty.');
  }
}

/** The clock stops once the queue is empty and the webhook has every check-in that was made. */
export async function floodToTheEnd({ platform, receiver }, lanes, send) {
  const [since, startedAt] = [Date.now(), performance.now()];
  await flood(lanes, send);
  await queueEmptied(platform);
  const emptiedAt = performance.now();
  const made = await platform.store.list(visits, EVERYONE, { where: { recordedAt: { gte: since } } });
  const checkins = made.filter(({ value }) => value.number !== null);
  await until('every check-in', () => checkins.every(({ id }) => receiver.ids.has(id)), LONGEST_WAIT_MS);
  if ((await platform.store.count(deadLetters, EVERYONE)) > 0) throw new Error('Some fixes became dead letters.');
  const [fixes, seconds] = [lanes.flat().length, (Math.max(emptiedAt, receiver.lastAt) - startedAt) / 1000];
  return { fixes, rate: fixes / seconds, checkins: checkins.length };
}
