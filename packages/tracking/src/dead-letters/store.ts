import type { User } from '@sojourn/accounts/users/tables';
import { getUser } from '@sojourn/accounts/users/users';
import type { Platform } from '@sojourn/platform/platform';
import type { OutgoingMessage, QueueName } from '@sojourn/queue/port';
import { groupBy } from '@sojourn/runtime/collections';
import { messageOf, UnavailableError } from '@sojourn/runtime/errors';
import { counter } from '@sojourn/runtime/metrics';
import { derivedId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store/store';
import { SYSTEM } from '@sojourn/store/table';
import { retained } from '../history/tables.ts';
import { parseInputs } from '../parse-inputs.ts';
import { PrivacyMask } from '../privacy-mask.ts';
import { type DeadLetter, deadLetters } from './tables.ts';

const LONGEST_KEPT_DAYS = 14;
/** The shortest history that a user can choose, other than none. */
const OWNERLESS_KEPT_DAYS = 1;

const deadLettered = counter('dead_letters_total', 'Messages set aside because they kept failing.', ['queue']);

type Owner = Pick<User, 'id' | 'historyDays'>;

async function keepLetter(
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
  deadLettered.inc({ queue });
  log.error({ err: error, queue, deadLetter: letter.id }, 'A message kept failing, and went to the dead letters');
}

/** Undefined for a deleted user. A row that cannot be read may be why the message failed, and must not block it. */
function ownerOf(store: Store, id: string): Promise<Owner | undefined> {
  return getUser(store, id).catch((error) => {
    if (error instanceof UnavailableError) throw error;
    return { id, historyDays: OWNERLESS_KEPT_DAYS };
  });
}

/**
 * Sets a failing message aside. Inputs get a letter for each user, so that their retention, erasing and deletion
 * cover it.
 */
export async function deadLetter(
  platform: Platform,
  queue: QueueName,
  message: OutgoingMessage,
  error: unknown,
): Promise<void> {
  const inputs = queue === 'inputs' ? parseInputs(message.body) : undefined;
  if (!inputs) return keepLetter(platform, queue, message, error);
  for (const [userId, own] of groupBy(inputs, ([id]) => id)) {
    const owner = await ownerOf(platform.store, userId);
    const share = { partition: message.partition, body: JSON.stringify(own) };
    if (owner) await keepLetter(platform, queue, share, error, owner);
  }
}
