import type { Attempt } from '@sojourn/delivery';
import { beforePosting, LocalFailure, SendFailure } from '@sojourn/destinations/failure';
import type { AttemptContext } from '@sojourn/destinations/port';
import { NO_ANSWER } from '@sojourn/runtime/network-fault';
import type { DeliveryContext } from './delivery-context.ts';
import { MOST_READ_BACKS } from './judge.ts';
import type { Lease } from './lease.ts';
import type { Result } from './outcome.ts';

/** No step makes this many requests. */
const MOST_REQUESTS = 4;

async function send(
  { delivery, kind, seenByOthers, isSignedOut }: DeliveryContext,
  attempt: AttemptContext,
  lease: Lease,
): Promise<Result> {
  const { event } = delivery.post;
  if (isSignedOut) throw new SendFailure('revoked', 'The sign-in that switched its notifications on has ended.');
  if (event === 'test' && (seenByOthers || !kind.events.includes('test'))) {
    if (!kind.verify) return { outcome: 'skipped', detail: 'There is nothing here to test without posting.' };
    await kind.verify(attempt);
    return { outcome: 'done', detail: kind.verified ?? 'The connection works. Nothing was posted.' };
  }
  if (event === 'arrival' && kind.checkedInByHand && (await beforePosting(kind.checkedInByHand(attempt)))) {
    return { outcome: 'skipped', detail: 'You had already checked in there yourself.' };
  }
  if (kind.currentPlace) await attempt.untilSubscribed();
  if (!(await lease.isValid())) throw new LocalFailure('not-sent', 'Sojourn was delayed just before sending.');
  return { outcome: 'done', receipt: await kind.send(attempt) };
}

async function readBack({ kind }: DeliveryContext, attempt: AttemptContext): Promise<Result> {
  const receipt = await kind.readBack?.(attempt);
  return receipt ? { outcome: 'done', receipt } : { outcome: 'absent' };
}

/** A post whose attempt got no answer has to be found before it can be removed, unless its key names it. */
async function undo({ delivery, kind }: DeliveryContext, attempt: AttemptContext): Promise<Result> {
  const mustFind = !attempt.receipt && kind.readBack && !kind.undoesByKey;
  const receipt = mustFind ? await kind.readBack?.(attempt) : attempt.receipt;
  if (mustFind && !receipt) {
    if (delivery.tries + 1 < MOST_READ_BACKS) throw new SendFailure('not-sent', 'No post has been found there yet.');
    return { outcome: 'done', detail: 'No post was found there.' };
  }
  await kind.undo?.({ ...attempt, receipt });
  return { outcome: 'done', detail: kind.leftAfterUndo };
}

const STEPS: Record<
  Attempt['step'],
  (context: DeliveryContext, attempt: AttemptContext, lease: Lease) => Promise<Result>
> = {
  send,
  'read-back': readBack,
  undo,
};

/** Always ends: a step that hung would have its lease renewed for ever, and no other injector could take over. */
export function runStep(
  step: Attempt['step'],
  context: DeliveryContext,
  attempt: AttemptContext,
  lease: Lease,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new SendFailure('unknown', NO_ANSWER));
    const deadline = setTimeout(giveUp, attempt.timeoutMs * MOST_REQUESTS);
    STEPS[step](context, attempt, lease)
      .then(resolve, reject)
      .finally(() => clearTimeout(deadline));
  });
}
