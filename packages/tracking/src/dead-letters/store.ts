import type { User } from '@sojourn/accounts';
import { getUser } from '@sojourn/accounts';
import type { TimeRange } from '@sojourn/core/time';
import { inTransaction, type Platform } from '@sojourn/platform';
import type { OutgoingMessage, QueueName } from '@sojourn/queue';
import { groupBy } from '@sojourn/runtime/collections';
import { messageOf, rethrowOutage } from '@sojourn/runtime/errors';
import { counter } from '@sojourn/runtime/metrics';
import { derivedId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store';
import { SYSTEM } from '@sojourn/store';
import { isFixWithin } from '../history/packed-fix.ts';
import { retained } from '../history/tables.ts';
import type { QueuedInput } from '../inputs.ts';
import { parseInputs } from '../parse-inputs.ts';
import { PrivacyMask } from '../privacy-mask.ts';
import { type DeadLetter, deadLetters } from './tables.ts';

const LONGEST_KEPT_DAYS = 14;
/** The shortest history that a user can choose, other than none. */
const OWNERLESS_KEPT_DAYS = 1;
const LETTERS_AT_ONCE = 50;

const deadLettered = counter('dead_letters_total', 'Messages set aside because they kept failing.', ['queue']);

type Owner = Pick<User, 'id' | 'historyDays'>;

async function saveDeadLetter(
  { store, clock, log }: Platform,
  queue: QueueName,
  { partition, body }: OutgoingMessage,
  error: unknown,
  user?: Owner,
): Promise<void> {
  const days = Math.min(user?.historyDays || OWNERLESS_KEPT_DAYS, LONGEST_KEPT_DAYS);
  const letter: DeadLetter = {
    id: derivedId(queue, body).slice(0, 20),
    queue,
    partition,
    body: user?.historyDays === 0 ? null : body,
    // JSON.parse quotes the text that it failed on, which may hold a position.
    error: error instanceof SyntaxError ? 'The message is not JSON.' : messageOf(error),
    ...retained(clock.now(), days),
  };
  // If the places cannot be read, it is kept whole for a retry. It is masked again wherever it is shown or copied.
  const mask = user && (await PrivacyMask.find(store, user.id));
  await store.put(deadLetters, user?.id ?? SYSTEM, letter.id, mask?.letter(letter) ?? letter);
  store.afterCommit(() => {
    deadLettered.inc({ queue });
    log.error({ err: error, queue, deadLetter: letter.id }, 'A message kept failing, and went to the dead letters');
  });
}

/** Undefined for a deleted user. A row that cannot be read may be why the message failed, and must not block it. */
function ownerOf(store: Store, id: string): Promise<Owner | undefined> {
  return getUser(store, id).catch((error) => {
    rethrowOutage(error);
    return { id, historyDays: OWNERLESS_KEPT_DAYS };
  });
}

/**
 * Stores a failing message as a dead letter. Inputs are split into one for each user, so that each user's retention,
 * erasures and account deletion apply to their part.
 */
export async function deadLetter(
  platform: Platform,
  queue: QueueName,
  message: OutgoingMessage,
  error: unknown,
): Promise<void> {
  const inputs = queue === 'inputs' ? parseInputs(message.body) : undefined;
  if (!inputs) return saveDeadLetter(platform, queue, message, error);
  for (const [userId, own] of groupBy(inputs, ([id]) => id)) {
    const share = { partition: message.partition, body: JSON.stringify(own) };
    // In a transaction, so that an erasure or a deletion that comes in between is seen.
    await inTransaction(platform, async (transaction) => {
      const owner = await ownerOf(transaction.store, userId);
      if (owner) await saveDeadLetter(transaction, queue, share, error, owner);
    });
  }
}

/** Takes the fixes of a range out of the user's letters, and removes a letter that is left with nothing. */
export async function eraseFromDeadLetters(store: Store, userId: string, range: TimeRange): Promise<void> {
  const isKept = ([, input]: QueuedInput): boolean => !Array.isArray(input) || !isFixWithin(input, range);
  const erase = (letter?: DeadLetter): DeadLetter | null | undefined => {
    const left = letter?.body ? parseInputs(letter.body)?.filter(isKept) : undefined;
    if (!letter || !left) return undefined;
    return left.length > 0 ? { ...letter, body: JSON.stringify(left) } : null;
  };
  for await (const rows of store.pages(deadLetters, userId, { limit: LETTERS_AT_ONCE })) {
    await Promise.all(rows.map(({ id }) => store.update(deadLetters, userId, id, erase)));
  }
}
