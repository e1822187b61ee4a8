import type { Attempt } from '@sojourn/delivery/tables';
import { beforePosting, OwnFault, SendFailure } from '@sojourn/destinations/failure';
import type { Call } from '@sojourn/destinations/port';
import { MOST_READ_BACKS } from './judge.ts';
import type { Lease } from './lease.ts';
import type { Result } from './outcome.ts';
import type { Situation } from './situation.ts';

/** No step makes this many requests. */
const MOST_REQUESTS = 4;

async function send({ delivery, kind, seenByOthers }: Situation, call: Call, lease: Lease): Promise<Result> {
  const { event } = delivery.post;
  if (event === 'test' && (seenByOthers || !kind.events.includes('test'))) {
    if (!kind.verify) return { outcome: 'skipped', detail: 'There is nothing here to test without posting.' };
    await kind.verify(call);
    return { outcome: 'done', detail: 'The connection works. Nothing was posted.' };
  }
  if (event === 'arrival' && kind.checkedInByHand && (await beforePosting(kind.checkedInByHand(call)))) {
    return { outcome: 'skipped', detail: 'You had already checked in there yourself.' };
  }
  if (kind.currentPlace) await call.untilSubscribed();
  if (!(await lease.isHeld())) throw new OwnFault('not-sent', 'Sojourn was held up just before sending.');
  return { outcome: 'done', receipt: await kind.send(call) };
}

async function readBack({ kind }: Situation, call: Call): Promise<Result> {
  const receipt = await kind.readBack?.(call);
  return receipt ? { outcome: 'done', receipt } : { outcome: 'absent' };
}

/** A post whose attempt got no answer has to be found before it can be removed, unless its key names it. */
async function undo({ delivery, kind }: Situation, call: Call): Promise<Result> {
  const mustFind = !call.receipt && kind.readBack && !kind.undoesByKey;
  const receipt = mustFind ? await kind.readBack?.(call) : call.receipt;
  if (mustFind && !receipt) {
    if (delivery.tries + 1 < MOST_READ_BACKS) throw new SendFailure('not-sent', 'No post has been found there yet.');
    return { outcome: 'done', detail: 'No post was found there.' };
  }
  await kind.undo?.({ ...call, receipt });
  return { outcome: 'done', detail: kind.leftAfterUndo };
}

const STEPS: Record<Attempt['step'], (situation: Situation, call: Call, lease: Lease) => Promise<Result>> = {
  send,
  'read-back': readBack,
  undo,
};

/** Always ends: a step that hung would have its lease renewed for ever, and no other injector could take over. */
export function runStep(step: Attempt['step'], situation: Situation, call: Call, lease: Lease): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new SendFailure('unknown', 'No whole answer came in time.'));
    const deadline = setTimeout(giveUp, call.timeoutMs * MOST_REQUESTS);
    STEPS[step](situation, call, lease)
      .then(resolve, reject)
      .finally(() => clearTimeout(deadline));
  });
}
