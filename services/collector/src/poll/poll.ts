import { getUser, guardFor } from '@sojourn/accounts';
import { MINUTE, SECOND } from '@sojourn/core/time';
import { connectionOf, polledSources, SUBSCRIPTION_LEASE_MS } from '@sojourn/devices';
import { gateOf } from '@sojourn/devices/polling/gate';
import { inTransaction, type Platform } from '@sojourn/platform';
import type { Clock } from '@sojourn/runtime/clock';
import type { HostGuard } from '@sojourn/runtime/host-guard';
import { counter } from '@sojourn/runtime/metrics';
import { newId } from '@sojourn/runtime/tokens';
import type { Answered, Failure } from '@sojourn/sources/poll/ask';
import { advance, narrowed, rangeToRead } from '@sojourn/sources/poll/cursor';
import { isListed, type Question } from '@sojourn/sources/poll/tracker';
import { MQTT_KIND, type SourceKind, TRACKERS, type TrackerKind } from '@sojourn/sources/poll/trackers';
import { isZoneReport, locate, type Report, type Zone } from '@sojourn/sources/poll/zones';
import type { Key } from '@sojourn/store';
import { publishFixes } from '@sojourn/tracking';
import {
  deviceFound,
  deviceMissed,
  type Findings,
  isListCheckDue,
  judgeHealth,
  type Polled,
  saveFindings,
  stopForCredentials,
  tellOfSilentDay,
  warnOfExpiry,
} from './health.ts';
import { hasMovedSinceStored } from './urgency.ts';

const LONGEST_WAIT_FOR_SLOT_MS = 10 * SECOND;
/** Short, so that checks give way to polls where the quota is tight. */
const LONGEST_WAIT_TO_CHECK_MS = 2 * SECOND;
/** Longer than a request may take, so that a source is not due again while one hangs. */
const LONGEST_POLL_MS = 20 * SECOND;
const LONGEST_BACKOFF_MS = 30 * MINUTE;
/** More than a restart explains. */
const FAILURES_OF_AN_OUTAGE = 3;
const NO_ZONES: Answered<Zone[]> = { ok: true, answer: [] };

const polls = counter('polls_total', 'Polls of other servers, by how they ended.', ['kind', 'outcome']);
const polledFixes = counter('polled_fixes_total', 'New fixes that polls brought.', ['kind']);

/** The right to poll one source once, if the request is sent by `deadline`, or to hold its subscription. */
export interface Claim<Kind extends SourceKind = SourceKind> extends Polled<Kind> {
  guard: HostGuard;
  deadline: number;
}

/** Undefined where the request could not be sent by `deadline`. */
type Ask = <Answer>(
  question: Question<Answer>,
  deadline: number,
) => Promise<(Answered<Answer> & { sentAt: number }) | undefined>;

/**
 * The claim itself puts off the next poll by a whole interval. So neither a message that is delivered again nor a
 * collector that dies in mid-request gets a source polled twice in one.
 */
export async function claim(
  platform: Pick<Platform, 'store' | 'clock' | 'guard'>,
  { owner, id }: Key,
): Promise<Claim | undefined> {
  const { store, clock } = platform;
  const [row, user] = await Promise.all([store.row(polledSources, owner, id), getUser(store, owner)]);
  if (row?.value.status !== 'active' || row.value.phase !== 'queued') return undefined;
  const deadline = clock.now() + LONGEST_WAIT_FOR_SLOT_MS;
  const lease =
    row.value.kind === MQTT_KIND
      ? { holder: newId(), dueAt: clock.now() + SUBSCRIPTION_LEASE_MS }
      : { holder: undefined, dueAt: deadline + Math.max(LONGEST_POLL_MS, row.value.intervalSeconds * SECOND) };
  const claimed = await store.replace(polledSources, row, {
    ...row.value,
    ...lease,
    phase: 'resting',
    subscribed: undefined,
  });
  return claimed && user && !user.suspended
    ? { userId: owner, source: claimed.value, notices: [], deadline, guard: guardFor(platform, user) }
    : undefined;
}

function afterFailure(clock: Clock, polled: Polled<TrackerKind>, failure: Failure, now: number): Findings {
  const { source } = polled;
  const problem = failure.message;
  if (failure.cause === 'throttled') return { problem };
  if (failure.cause === 'too-large') return { problem, cursor: narrowed(source.cursor, now) };
  if (failure.cause === 'no-device') return withHealth(polled, deviceMissed(polled, now), now);
  if (failure.cause === 'rejected') return stopForCredentials(polled, problem);
  const [intervalMs, failures] = [source.intervalSeconds * SECOND, source.failures + 1];
  // One failure is often a restart, so only the second slows the polls.
  const waitMs = Math.max(intervalMs, Math.min(intervalMs * 2 ** (failures - 1), LONGEST_BACKOFF_MS));
  const told = failures >= FAILURES_OF_AN_OUTAGE && tellOfSilentDay(polled, problem, now);
  return { problem, failures, dueAt: clock.now() + waitMs, ...told };
}

function withHealth(polled: Polled<TrackerKind>, findings: Findings, now: number): Findings {
  const health = judgeHealth({ ...polled, source: { ...polled.source, ...findings } }, now);
  return { ...findings, ...health, failures: 0 };
}

/** Having nothing new and having no such device look alike. A check that fails tells nothing. */
async function checkList(clock: Clock, polled: Polled<TrackerKind>, askServer: Ask, now: number): Promise<Findings> {
  const { source } = polled;
  if (!isListCheckDue(source, now)) return {};
  const listed = await askServer(TRACKERS[source.kind].devices, clock.now() + LONGEST_WAIT_TO_CHECK_MS);
  if (!listed) return {};
  if (!listed.ok) return { checkedAt: now };
  return isListed(listed.answer, source.device) ? deviceFound(now) : deviceMissed(polled, now);
}

async function publishReports(
  platform: Platform,
  polled: Polled<TrackerKind>,
  askServer: Ask,
  reports: Report[],
  now: number,
): Promise<Findings> {
  const { userId, source } = polled;
  const { id: device, kind } = source;
  const { cursor, fresh } = advance(source.cursor, reports, now);
  const question = fresh.some(isZoneReport) ? TRACKERS[kind].zones : undefined;
  const zones = question ? await askServer(question, platform.clock.now() + LONGEST_WAIT_FOR_SLOT_MS) : NO_ZONES;
  if (!zones) return { dueAt: platform.clock.now() };
  // A shorter range would not make this reply any smaller.
  if (!zones.ok)
    return afterFailure(
      platform.clock,
      polled,
      zones.cause === 'too-large' ? { ...zones, cause: 'failed' } : zones,
      now,
    );
  const received = platform.clock.now();
  const fixes = locate(fresh, zones.answer).map((reading) => ({ ...reading, device, received }));
  const newest = fixes.at(-1);
  const movedAt = newest && (await hasMovedSinceStored(platform.store, userId, newest)) ? received : source.movedAt;
  await publishFixes(platform, userId, fixes);
  polledFixes.inc({ kind }, fixes.length);
  const seen = newest
    ? { ...deviceFound(now), lastFixAt: Math.max(source.lastFixAt ?? 0, newest.time), movedAt }
    : await checkList(platform.clock, polled, askServer, now);
  // A source that is still catching up may have fixes to come, so it is judged as of where it has got to.
  return withHealth(polled, { ...seen, cursor }, Math.min(now, rangeToRead(source.cursor, now).to));
}

async function fetchAndPublish(
  platform: Platform,
  claimed: Claim<TrackerKind>,
  signal: AbortSignal,
): Promise<Findings> {
  const { userId, source, guard } = claimed;
  const { kind } = source;
  const now = platform.clock.now();
  const connection = connectionOf(platform.vault, userId, source);
  const askServer: Ask = (question, deadline) =>
    gateOf(platform).ask(connection, question, { guard, deadline, signal });
  const history = TRACKERS[kind].history(source.device, rangeToRead(source.cursor, now));
  const answered = await askServer(history, claimed.deadline);
  polls.inc({ kind, outcome: answered ? (answered.ok ? 'ok' : answered.cause) : 'put-back' });
  if (!answered) return { dueAt: platform.clock.now() };
  // Sources that were added together are spread over the interval after their first poll.
  const intervals = source.lastPolledAt === undefined ? 1 + Math.random() : 1;
  const dueAt = answered.sentAt + Math.round(intervals * source.intervalSeconds * SECOND);
  const findings = answered.ok
    ? await publishReports(platform, claimed, askServer, answered.answer, now)
    : afterFailure(platform.clock, claimed, answered, now);
  const expiry = warnOfExpiry(claimed, connection, now);
  return { lastPolledAt: answered.sentAt, dueAt, ...findings, ...expiry };
}

/** The cursor moves only once the fixes are durable. If the user changed the source meanwhile, their change stands. */
export async function poll(platform: Platform, claimed: Claim<TrackerKind>, signal: AbortSignal): Promise<void> {
  const result = await fetchAndPublish(platform, claimed, signal);
  const { userId, source } = claimed;
  await inTransaction(platform, async (transaction) => {
    const stored = await transaction.store.get(polledSources, userId, source.id);
    if (stored?.dueAt === source.dueAt) await saveFindings(transaction, { ...claimed, source: stored }, result);
  });
}
