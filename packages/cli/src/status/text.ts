import type { Status } from '@sojourn/operations';
import { columns } from './columns.ts';

function table<Item>(items: Item[], headings: string[], cells: (item: Item) => (string | number)[]): string | false {
  return items.length > 0 && columns([headings, ...items.map(cells)]);
}

function backlog({ queues, due }: Status): string {
  const age = (count: number, seconds: number): string => (count > 0 ? `${seconds} s` : '-');
  return columns([
    ['BACKLOG', 'WAITING', 'OLDEST'],
    ...queues.map(({ name, messages, oldestSeconds }) => [`${name} queue`, messages, age(messages, oldestSeconds)]),
    ...Object.entries(due).map(([name, { count, capped, oldestSeconds }]) => [
      `due ${name}`,
      `${count}${capped ? '+' : ''}`,
      age(count, oldestSeconds),
    ]),
  ]);
}

export function statusText(status: Status): string {
  const { workers, quotas, deliveries, missingServices, partitions, deadLetters, heldKinds } = status;
  const notes = [
    `Backend: ${status.backend}`,
    `Dead letters: ${deadLetters}`,
    `Held kinds: ${heldKinds.join(', ') || 'none'}`,
    missingServices.length > 0 && `Not running: ${missingServices.join(', ')}`,
    partitions.unowned > 0 && `Partitions with no processor: ${partitions.unowned} of ${partitions.total}`,
  ];
  const sections = [
    backlog(status),
    table(workers, ['WORKER', 'HOST', 'PID', 'PARTITIONS', 'UP SINCE'], (worker) => [
      worker.services.join(','),
      worker.host,
      worker.pid,
      worker.services.includes('processor') ? worker.partitions.length : '-',
      worker.upSince,
    ]),
    table(quotas, ['POLLED SERVER', 'QUOTA', 'USED', 'WAIT', 'BLOCKED UNTIL'], (quota) => [
      quota.provider,
      `${quota.requests}/${quota.seconds} s`,
      `${Math.round(quota.used * 100)}%`,
      `${quota.waitSeconds} s`,
      quota.blockedUntil ?? '-',
    ]),
    table(deliveries, ['LAST 24 HOURS', 'SENT', 'FAILED', 'UNKNOWN', 'RECONNECT', 'FAILED ATTEMPTS'], (tally) => [
      tally.kind,
      tally.sent,
      tally.failed,
      tally.unknown,
      tally.reconnect,
      tally.failedAttempts,
    ]),
    notes.filter(Boolean).join('\n'),
  ];
  return sections.filter(Boolean).join('\n\n');
}
