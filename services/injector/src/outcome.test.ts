import { DAY, HOUR, SECOND } from '@sojourn/core/time';
import { newDelivery } from '@sojourn/delivery';
import { LocalFailure, SendFailure } from '@sojourn/destinations/failure';
import { KINDS } from '@sojourn/destinations/kinds';
import { expect, it } from 'vitest';
import { judge } from './judge.ts';
import { withAttemptEnded, withAttemptStarted } from './outcome.ts';
import { withoutExpiredLease } from './transitions.ts';

const planned = (kind) =>
  newDelivery('key', { id: 'd', kind, name: 'D' }, { event: 'notice', createdAt: 0, text: 'Hello' });

function failing(delivery, outcome, retryAt, Failure = SendFailure) {
  const { dueAt: startedAt, destination } = delivery;
  const result = new Failure(outcome, 'No.', retryAt);
  return withAttemptEnded(
    withAttemptStarted(delivery, 'send', startedAt),
    { kind: KINDS[destination.kind], step: 'send', startedAt, result },
    startedAt,
  );
}

it('retries a webhook within 10 s, and for over a day, keeping every attempt', () => {
  let delivery = failing(planned('webhook'), 'unknown');
  expect(delivery.dueAt).toBeLessThan(10 * SECOND);
  while (delivery.state === 'waiting') delivery = failing(delivery, 'unknown');
  expect(delivery.state).toBe('failed');
  expect(delivery.attempts).toHaveLength(delivery.tries);
  expect(delivery.attempts.at(-1).startedAt).toBeGreaterThan(DAY);
});

it('lets neither crashes nor its own faults lengthen the wait after a first 503', () => {
  let delivery = planned('webhook');
  for (let i = 0; i < 20; i++) {
    const crashed = withoutExpiredLease({ ...withAttemptStarted(delivery, 'send', delivery.dueAt), lease: 'lost' });
    delivery = failing({ ...crashed, dueAt: crashed.dueAt + 1 }, 'not-sent', undefined, LocalFailure);
    expect(delivery.dueAt - crashed.dueAt).toBeLessThan(2 * SECOND);
  }
  expect(failing(delivery, 'unknown').dueAt - delivery.dueAt).toBeLessThan(3 * SECOND);
});

it('forgives one kept connection that was cut, and backs off from a server that cuts them all', () => {
  let delivery = failing(planned('webhook'), 'unknown', undefined, LocalFailure);
  expect(delivery).toMatchObject({ tries: 0, dueAt: SECOND });
  for (let i = 0; i < 15; i++) delivery = failing(delivery, 'unknown', undefined, LocalFailure);
  expect(delivery.dueAt).toBeGreaterThan(DAY);
  expect(failing(planned('email'), 'unknown', undefined, LocalFailure).state).toBe('unknown');
});

it('waits as long as it is asked to, up to a day', () => {
  expect([HOUR, 400 * DAY].map((until) => failing(planned('webhook'), 'rate-limited', until).dueAt)).toEqual([
    HOUR,
    DAY,
  ]);
});

it('never shows a post as failed while an earlier attempt is in doubt', () => {
  expect(failing(planned('mastodon'), 'refused').state).toBe('failed');
  expect(failing(failing(planned('mastodon'), 'unknown'), 'refused').state).toBe('unknown');
});

it('repeats at Mastodon only while the server remembers the key', () => {
  const delivery = { ...failing(planned('mastodon'), 'unknown'), readBacks: 3 };
  const destination = { kind: 'mastodon', status: 'ready', enabled: true, sendsNotices: true };
  const context = { delivery, destination, kind: KINDS.mastodon, owner: { pauses: [] }, places: [], controls: {} };
  expect(judge(context, HOUR / 2).step).toBe('send');
  expect(judge(context, HOUR).becomes.state).toBe('unknown');
});
