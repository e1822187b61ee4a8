import { isoTime } from '@sojourn/core/time';
import type { Platform, StoreAndClock } from '@sojourn/platform';
import type { QueueName } from '@sojourn/queue';
import { ConflictError, NotFoundError } from '@sojourn/runtime/errors';
import { EVERYONE, type Key, type Row, type Store, SYSTEM } from '@sojourn/store';
import type { PackedFix } from '@sojourn/tracking';
import {
  type DeadLetter,
  deadLetters,
  maskedLetter,
  parseInputs,
  publishInputs,
  type QueuedInput,
} from '@sojourn/tracking';
import { recordReveal } from './audit.ts';
import type { Reveal } from './tables.ts';

/** A dead letter as JSON, without the message, which may hold positions. */
export interface DeadLetterSummary {
  id: string;
  queue: QueueName;
  userId: string | null;
  failedAt: string;
  expiresAt: string;
  error: string;
  fixes: number;
  retryable: boolean;
}

/** Undefined where the message is not a list of inputs, which may be why it failed. */
function inputsOf({ queue, body }: DeadLetter): QueuedInput[] | undefined {
  return queue === 'inputs' && body !== null ? parseInputs(body) : undefined;
}

/** The id that operators see holds the owner, so that finding a letter takes one read. */
function keyOf(publicId: string): Key {
  const dot = publicId.lastIndexOf('.');
  return { owner: dot < 0 ? SYSTEM : publicId.slice(0, dot), id: publicId.slice(dot + 1) };
}

export function summaryOf({ owner, id, value }: Row<DeadLetter>): DeadLetterSummary {
  return {
    id: owner === SYSTEM ? id : `${owner}.${id}`,
    queue: value.queue,
    userId: owner === SYSTEM ? null : owner,
    failedAt: isoTime(value.keptFrom),
    expiresAt: isoTime(value.expiresAt),
    error: value.error,
    fixes: inputsOf(value)?.filter(([, input]) => Array.isArray(input)).length ?? 0,
    retryable: value.body !== null,
  };
}

/** Each user's letters together, from past the one with the id `after`. */
export async function* eachDeadLetter(
  { store, clock }: StoreAndClock,
  after?: string,
): AsyncGenerator<Row<DeadLetter>> {
  for await (const rows of store.pages(deadLetters, EVERYONE, {
    where: { expiresAt: { gt: clock.now() } },
    after: after === undefined ? undefined : keyOf(after),
  })) {
    yield* rows;
  }
}

export async function findDeadLetter({ store, clock }: StoreAndClock, publicId: string): Promise<Row<DeadLetter>> {
  const { owner, id } = keyOf(publicId);
  const row = await store.row(deadLetters, owner, id);
  if (!row || row.value.expiresAt <= clock.now()) throw new NotFoundError('dead letter');
  return row;
}

/** The message itself, less what its user keeps private. The asking is recorded. */
export async function revealDeadLetter(
  platform: Platform,
  { owner, value }: Row<DeadLetter>,
  asker: Pick<Reveal, 'tool' | 'adminId'>,
): Promise<string | null> {
  await recordReveal(platform, { ...asker, ...(owner !== SYSTEM && { userId: owner }) });
  return (await maskedLetter(platform.store, owner, value)).body;
}

/** Only this version goes: a message that has failed again in the meantime keeps its new letter. */
export async function dropDeadLetter(store: Store, { owner, id, version }: Row<DeadLetter>): Promise<void> {
  await store.write(deadLetters, { owner, id, expect: version, value: null });
}

/** It goes as a late upload, so that a check-in from it does not say that the person is there now. */
function receivedAgain([time, , ...rest]: PackedFix, now: number): PackedFix {
  return [time, now - time, ...rest];
}

/** Puts the message back on its queue, and only then removes the letter. */
export async function retryDeadLetter(platform: Platform, row: Row<DeadLetter>): Promise<void> {
  const { queue, partition, body } = row.value;
  if (body === null) throw new ConflictError('This user keeps no history, so the message was not kept. Drop it.');
  const now = platform.clock.now();
  const inputs = inputsOf(row.value)?.map(
    ([userId, input]): QueuedInput => [userId, Array.isArray(input) ? receivedAgain(input, now) : input],
  );
  if (inputs) await publishInputs(platform, inputs);
  else await platform.queue.publish(queue, [{ partition: partition % platform.queue.partitions, body }]);
  await dropDeadLetter(platform.store, row);
}
