import { KIND_NAMES } from '@sojourn/destinations/port';
import { readStatus } from '@sojourn/operations';
import { SERVICE_NAMES } from '@sojourn/platform';
import { QUEUE_NAMES } from '@sojourn/queue';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { timeOut } from '../http/schemas.ts';

const overdue = z
  .object({
    count: z.number(),
    capped: z.boolean().describe('Counting stopped at `count`: there may be more.'),
    oldestSeconds: z.number(),
  })
  .meta({ id: 'Overdue' });

const worker = z.object({
  id: z.string(),
  services: z.array(z.enum(SERVICE_NAMES)),
  host: z.string(),
  pid: z.number(),
  upSince: timeOut.describe('Since when it has always reached the store and the queue, and had room for uploads.'),
  partitions: z.array(z.number()).describe('Those that a processor reads.'),
});

const quota = z.object({
  provider: z.string().describe('The polled server, as HOST:PORT.'),
  requests: z.number().describe('The quota is this many requests in `seconds`.'),
  seconds: z.number(),
  requestsLastMinute: z.number(),
  used: z.number().describe('The share of the quota in use, where 1 is all of it.'),
  waitSeconds: z.number().describe('By how much polling intervals are being stretched.'),
  blockedUntil: timeOut.nullable().describe('The server has asked Sojourn to wait.'),
});

const tally = z.object({
  kind: z.enum(KIND_NAMES),
  sent: z.number(),
  failed: z.number(),
  unknown: z.number(),
  reconnect: z.number(),
  failedAttempts: z.number().describe('Most of these are tried again.'),
});

const statusSchema = z
  .object({
    at: timeOut,
    backend: z.enum(['embedded', 'scaled']),
    queues: z.array(
      z.object({ name: z.enum(QUEUE_NAMES), messages: z.number(), bytes: z.number(), oldestSeconds: z.number() }),
    ),
    due: z
      .object({ timers: overdue, deliveries: overdue, polls: overdue })
      .describe('Work that waits in the store, and whose time has come.'),
    workers: z.array(worker),
    missingServices: z.array(z.enum(SERVICE_NAMES)).describe('No process runs these.'),
    partitions: z.object({ total: z.number(), unowned: z.number() }),
    quotas: z.array(quota).describe('The 20 polled servers nearest to their quotas.'),
    deliveries: z.array(tally).describe('How deliveries ended in the last 24 hours.'),
    deadLetters: z.number(),
    heldKinds: z.array(z.enum(KIND_NAMES)),
  })
  .meta({ id: 'InstallationStatus' });

export const statusRoutes: Routes = (api, platform) => {
  api.get('/admin/status', {
    config: { access: 'admin' },
    schema: { summary: 'Backlog, workers, quotas and failures', response: { 200: statusSchema } },
    handler: () => readStatus(platform),
  });
};
