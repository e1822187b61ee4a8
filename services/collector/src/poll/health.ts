import { DAY, MINUTE } from '@sojourn/core/time';
import { dismissDeviceNotices, type NoticeDraft, notifyUser } from '@sojourn/delivery';
import { type PolledSource, polledSources, tellOfSilence } from '@sojourn/devices';
import type { InTransaction } from '@sojourn/platform';
import { type Connection, tokenExpiryOf } from '@sojourn/sources/poll/ask';
import { type SourceKind, TRACKERS, type TrackerKind } from '@sojourn/sources/poll/trackers';

const CHECK_LIST_EVERY_MS = 15 * MINUTE;
/** A server that is starting up may not list a device yet. */
const MISSES_TO_TELL = 2;
/** Long enough to act on over a weekend, and under half the life of a default token of Traccar's. */
const EXPIRY_WARNING_MS = 3 * DAY;

/** What a poll has learnt, to be written over the source. */
export type Findings = Partial<Omit<PolledSource, 'kind'>>;

export interface Polled<Kind extends SourceKind = SourceKind> {
  userId: string;
  source: PolledSource<Kind>;
  /** Filled during the poll, and sent in the transaction that saves its findings. */
  notices: NoticeDraft[];
}

function quietSince({ lastFixAt = 0, createdAt, startedAt = createdAt }: PolledSource): number {
  return Math.max(lastFixAt, startedAt);
}

/** Whether to ask a server that has sent nothing new if it still has the device. A first miss is checked at once. */
export function isListCheckDue({ checkedAt = 0, misses = 0 }: PolledSource, now: number): boolean {
  return now - checkedAt >= CHECK_LIST_EVERY_MS || (misses > 0 && misses < MISSES_TO_TELL);
}

/** Whether the server lacks the device, or has given no fix for a day. */
function isSilent({ misses, silenceTold }: PolledSource): boolean {
  return Boolean(misses || silenceTold);
}

export function deviceFound(now: number): Findings {
  return { checkedAt: now, misses: undefined };
}

export function deviceMissed({ source, notices }: Polled<TrackerKind>, now: number): Findings {
  const misses = (source.misses ?? 0) + 1;
  if (misses === MISSES_TO_TELL) {
    notices.push({
      kind: 'silent-device',
      key: `missing-device ${source.id} ${source.lastPolledAt}`,
      text: `"${source.name}" cannot check you in. ${missingDevice(source)}`,
    });
  }
  return { checkedAt: now, misses };
}

function missingDevice({ kind, device }: PolledSource<TrackerKind>): string {
  return `${TRACKERS[kind].name} has no device ${device}, or does not show it to this account. Restore it there, or reconnect and choose another.`;
}

/** Tells the user, once, if a day has passed with no fix. Undefined where it has not. */
export function tellOfSilentDay({ source, notices }: Polled, problem: string, now: number): Findings | undefined {
  if (now - quietSince(source) < DAY) return undefined;
  if (!source.silenceTold) {
    notices.push({
      kind: 'silent-device',
      key: `silent-device ${source.id} ${source.lastPolledAt}`,
      text: `"${source.name}" has given no position for a day. ${problem}`,
    });
  }
  return { problem, silenceTold: true };
}

/** Says what is wrong, if anything, with a source whose server answers. */
export function judgeHealth(polled: Polled<TrackerKind>, now: number): Findings {
  const { source } = polled;
  if (source.misses) return { problem: missingDevice(source) };
  const problem = `${TRACKERS[source.kind].name} answers, but has nothing new. If you have moved, check that the device reports to it, and that its history is recorded.`;
  return tellOfSilentDay(polled, problem, now) ?? { problem: undefined, silenceTold: undefined };
}

export function warnOfExpiry({ source, notices }: Polled<TrackerKind>, connection: Connection, now: number): Findings {
  const tokenExpiresAt = tokenExpiryOf(connection);
  const leftMs = (tokenExpiresAt ?? Number.POSITIVE_INFINITY) - now;
  if (source.expiryTold || leftMs <= 0 || leftMs > EXPIRY_WARNING_MS) return { tokenExpiresAt };
  const when = leftMs > DAY ? `${Math.ceil(leftMs / DAY)} days` : 'a day';
  notices.push({
    key: `source-expiring ${source.id} ${tokenExpiresAt}`,
    kind: 'source-expiring',
    text: `The token of "${source.name}" expires within ${when}, and it will then stop. Make one with a later date in ${TRACKERS[source.kind].name}, and reconnect.`,
  });
  return { tokenExpiresAt, expiryTold: true };
}

export function stopForCredentials({ source, notices }: Polled, problem: string): Findings {
  notices.push({
    key: `source-stopped ${source.id} ${source.lastPolledAt}`,
    kind: 'source-stopped',
    text: `"${source.name}" has stopped. ${problem} Give it new ones to start it again.`,
  });
  return { problem, status: 'stopped' };
}

/** Writes the findings over the source, which must have been read in this transaction, and sends the notices. */
export async function saveFindings(
  transaction: InTransaction,
  { userId, source, notices }: Polled,
  findings: Findings,
): Promise<void> {
  const changed = { ...source, ...findings };
  await transaction.store.put(polledSources, userId, source.id, changed);
  if (isSilent(source) && !isSilent(changed))
    await dismissDeviceNotices(transaction.store, userId, source.id, ['silent-device']);
  for (const draft of notices) {
    const notice = { ...draft, deviceId: source.id };
    if (notice.kind === 'silent-device') await tellOfSilence(transaction, userId, transaction.clock.now(), notice);
    else await notifyUser(transaction, userId, notice);
  }
}
