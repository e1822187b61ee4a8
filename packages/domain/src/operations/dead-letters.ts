import type { OutgoingMessage, QueueName } from '@sojourn/queue/port';
import { messageOf } from '@sojourn/runtime/errors';
import { counter } from '@sojourn/runtime/metrics';
import { derivedId } from '@sojourn/runtime/tokens';
import { SYSTEM } from '@sojourn/store/table';
import { retained } from '../history/tables.ts';
import type { Platform } from '../platform.ts';
import type { User } from '../users/tables.ts';
import { type DeadLetter, deadLetters } from './tables.ts';

const LONGEST_KEPT_DAYS = 14;
/** The shortest history that a user can choose, other than none. */
const OWNERLESS_KEPT_DAYS = 1;

const buried = counter('dead_letters_total', 'Messages set aside because they kept failing.', ['queue']);

/** Sets a failing message aside. Pass `user` where it holds their data, so that their retention and deletion cover it. */
export async function bury(
  { store, log }: Platform,
  queue: QueueName,
  { partition, body }: OutgoingMessage,
  error: unknown,
  user?: User,
): Promise<void> {
  const days = Math.min(user?.historyDays || OWNERLESS_KEPT_DAYS, LONGEST_KEPT_DAYS);
  const letter: DeadLetter = {
    id: derivedId(queue, body).slice(0, 20),
    queue,
    partition,
    body: user?.historyDays === 0 ? null : body,
    // JSON.parse quotes the text that it failed on, which may hold a position.
    error: error instanceof SyntaxError ? 'The message is not JSON.' : messageOf(error),
    ...retained(Date.now(), days),
  };
  await store.put(deadLetters, user?.id ?? SYSTEM, letter.id, letter);
  buried.inc({ queue });
  log.error({ err: error, queue, deadLetter: letter.id }, 'A message kept failing, and went to the dead letters');
}
