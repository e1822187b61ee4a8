import { DAY, MINUTE, SECOND } from '@sojourn/core/time';
import { notifyUser } from '@sojourn/domain/deliveries/notices';
import { tellOfSilence } from '@sojourn/domain/devices/silence';
import type { Platform } from '@sojourn/domain/platform';
import { gateOf } from '@sojourn/domain/polling/gate';
import { connectionOf } from '@sojourn/domain/polling/sources';
import { type PolledSource, polledSources } from '@sojourn/domain/polling/tables';
import { publishFixes } from '@sojourn/domain/tracking/inputs';
import { getUser } from '@sojourn/domain/users/users';
import { counter } from '@sojourn/runtime/metrics';
import type { Failure } from '@sojourn/sources/poll/ask';
import { advance, narrowed, rangeToRead } from '@sojourn/sources/poll/cursor';
import { TRACKERS } from '@sojourn/sources/poll/trackers';
import type { Key } from '@sojourn/store/table';

const LONGEST_WAIT_FOR_SLOT_MS = 10 * SECOND;
/** Longer than a request may take, so that a source is not due again while one hangs. */
const LONGEST_POLL_MS = 20 * SECOND;
const LONGEST_BACKOFF_MS = 30 * MINUTE;

const polls = counter('polls_total', 'Polls of other servers, by how they ended.', ['kind', 'outcome']);
const polledFixes = counter('polled_fixes_total', 'New fixes that polls brought.', ['kind']);

/** The right to poll one source once, if the request is sent by `deadline`. */
export interface Claim {
  userId: string;
  source: PolledSource;
  deadline: number;
}

type Result = Partial<PolledSource>;

/**
 * The claim itself puts off the next poll by a whole interval. So neither a message that is delivered again nor a
 * collector that dies in mid-request gets a source polled twice in one.
 */
export async function claim({ store }: Platform, { owner, id }: Key): Promise<Claim | undefined> {
  const [row, user] = await Promise.all([store.row(polledSources, owner, id), getUser(store, owner)]);
  if (row?.value.status !== 'active' || row.value.phase !== 'queued') return undefined;
  const deadline = Date.now() + LONGEST_WAIT_FOR_SLOT_MS;
  const dueAt = deadline + Math.max(LONGEST_POLL_MS, row.value.intervalSeconds * SECOND);
  const claimed = await store.replace(polledSources, row, { ...row.value, phase: 'resting', dueAt });
  return claimed && user && !user.suspended ? { userId: owner, source: claimed.value, deadline } : undefined;
}

async function afterFailure(
  platform: Platform,
  { userId, source }: Claim,
  failure: Failure,
  now: number,
): Promise<Result> {
  const problem = failure.message;
  if (failure.cause === 'throttled') return { problem };
  if (failure.cause === 'too-large') return { problem, cursor: narrowed(source.cursor, now) };
  if (failure.cause === 'rejected') {
    await notifyUser(platform, userId, {
      key: `source-stopped ${source.id} ${source.lastPolledAt}`,
      kind: 'source-stopped',
      text: `"${source.name}" has stopped. ${problem} Give it new ones to start it again.`,
    });
    return { problem, status: 'stopped' };
  }
  const [intervalMs, failures] = [source.intervalSeconds * SECOND, source.failures + 1];
  // One failure is often a restart, so only the second slows the polls.
  const waitMs = Math.max(intervalMs, Math.min(intervalMs * 2 ** (failures - 1), LONGEST_BACKOFF_MS));
  return { problem, failures, dueAt: Date.now() + waitMs };
}

async function fetchAndPublish(platform: Platform, claimed: Claim, signal: AbortSignal): Promise<Result> {
  const { userId, source, deadline } = claimed;
  const { id: device, kind } = source;
  const now = Date.now();
  const range = rangeToRead(source.cursor, now);
  const question = TRACKERS[kind].history(source.device, range);
  const connection = connectionOf(platform.vault, userId, source);
  const answered = await gateOf(platform).ask(connection, question, { deadline, signal });
  polls.inc({ kind, outcome: answered ? (answered.ok ? 'ok' : answered.cause) : 'put-back' });
  if (!answered) return { dueAt: Date.now() };
  // Sources that were added together are spread over the interval after their first poll.
  const intervals = source.lastPolledAt === undefined ? 1 + Math.random() : 1;
  const dueAt = answered.sentAt + Math.round(intervals * source.intervalSeconds * SECOND);
  const polled = { lastPolledAt: answered.sentAt, dueAt };
  if (!answered.ok) return { ...polled, ...(await afterFailure(platform, claimed, answered, now)) };
  const { cursor, fresh } = advance(source.cursor, answered.answer, now);
  const received = Date.now();
  await publishFixes(
    platform,
    userId,
    fresh.map((reading) => ({ ...reading, device, received })),
  );
  polledFixes.inc({ kind }, fresh.length);
  const lastFixAt = fresh.length > 0 ? cursor.newest : source.lastFixAt;
  // A source that is still catching up after our downtime may have fixes to come.
  const isSilent = range.to >= now && now - (lastFixAt ?? now) >= DAY;
  if (isSilent && !source.silenceTold) await tellOfSilence(platform, userId, { ...source, heardAt: lastFixAt }, now);
  return { ...polled, cursor, lastFixAt, silenceTold: isSilent, failures: 0, problem: undefined };
}

/** The cursor moves only once the fixes are durable. If the user changed the source meanwhile, their change stands. */
export async function poll(platform: Platform, claimed: Claim, signal: AbortSignal): Promise<void> {
  const result = await fetchAndPublish(platform, claimed, signal);
  const { userId, source } = claimed;
  await platform.store.update(polledSources, userId, source.id, (stored) =>
    stored?.dueAt === source.dueAt ? { ...stored, ...result } : undefined,
  );
}
