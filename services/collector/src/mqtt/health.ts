import { MINUTE, SECOND } from '@sojourn/core/time';
import type { Failure } from '@sojourn/sources/poll/ask';
import { type Findings, type Polled, stopForCredentials, tellOfSilentDay } from '../poll/health.ts';

/** Sojourn's own downtime is not a phone's silence. By then, what the broker held meanwhile has come. */
const LISTEN_FIRST_MS = MINUTE;
/** A broker that drops each connection sooner is tried ever more rarely. */
const STEADY_MS = 10 * SECOND;
/** Short, since a broker that has lost the session keeps nothing until the next subscription. */
const LONGEST_BACKOFF_MS = 30 * SECOND;
/** About three minutes of trying, which is more than a restart explains. */
const FAILURES_OF_AN_OUTAGE = 10;
const NOTHING_NEW =
  'The broker answers, but has nothing new. Check that OwnTracks is connected to it, and that this user may read the topic.';

/** For a subscription that has been taking messages without a break for `listenedMs`. */
export function whileListening(polled: Polled, listenedMs: number, now: number): Findings {
  const { silenceTold, failures } = polled.source;
  const silence = (silenceTold || listenedMs >= LISTEN_FIRST_MS) && tellOfSilentDay(polled, NOTHING_NEW, now);
  return { problem: undefined, silenceTold: undefined, ...silence, failures: listenedMs >= STEADY_MS ? 0 : failures };
}

export function afterBrokerFailure(polled: Polled, { cause, message: problem }: Failure, now: number): Findings {
  if (cause === 'rejected') return stopForCredentials(polled, problem);
  const failures = polled.source.failures + 1;
  const waitMs = Math.min((2 ** (failures - 1) - 1) * SECOND, LONGEST_BACKOFF_MS);
  const told = failures >= FAILURES_OF_AN_OUTAGE && tellOfSilentDay(polled, problem, now);
  return { problem, failures, dueAt: now + waitMs, ...told };
}
