import { type Clock, systemClock } from '@sojourn/runtime/clock';
import type { Config } from '@sojourn/runtime/config';
import { InputError } from '@sojourn/runtime/errors';
import { readSettings, wholeNumberSetting } from '@sojourn/runtime/settings';
import { MAX_BODY_BYTES, type OutgoingMessage, type QueueName } from './port.ts';

const SETTINGS = {
  SOJOURN_PARTITIONS: wholeNumberSetting(1, 1024).optional(),
  SOJOURN_QUEUE_MAX_MB: wholeNumberSetting(1, 1_000_000).optional(),
  SOJOURN_LOG_HOURS: wholeNumberSetting(1, 8760).optional(),
  SOJOURN_NATS_REPLICAS: wholeNumberSetting(1, 5).optional(),
};

/** A partition has one reader, so this is the most processors that can work at once. More partitions slow the queue. */
const DEFAULT_PARTITIONS = { embedded: 8, scaled: 32 };
const MB = 1024 * 1024;
const HOUR_MS = 3_600_000;

/** Short enough that a killed worker's messages are taken again well within 30 s. */
export const LEASE_MS = 15_000;
/** A batch stops growing once it holds this much. */
export const MAX_BATCH_BYTES = 4 * MB;
export const FORMAT_VERSION = 1;

export interface Limits {
  /** For each queue. */
  maxBytes: number;
  retentionMs: number;
  replicas: number;
}

export const DEFAULT_LIMITS: Limits = { maxBytes: 512 * MB, retentionMs: 72 * HOUR_MS, replicas: 1 };

export interface QueueSettings {
  /** Used only when the queue is created. */
  partitions: number;
  /** Those that were set. The others keep their stored values, so a command run with no settings shrinks nothing. */
  limits: Partial<Limits>;
  leaseMs: number;
  clock: Clock;
}

export function readQueueSettings({ env, backend }: Config, clock: Clock = systemClock): QueueSettings {
  const settings = readSettings(SETTINGS, env);
  const { SOJOURN_QUEUE_MAX_MB: maxMb, SOJOURN_LOG_HOURS: hours, SOJOURN_NATS_REPLICAS: replicas } = settings;
  return {
    partitions: settings.SOJOURN_PARTITIONS ?? DEFAULT_PARTITIONS[backend.kind],
    limits: {
      ...(maxMb && { maxBytes: maxMb * MB }),
      ...(hours && { retentionMs: hours * HOUR_MS }),
      ...(replicas && { replicas }),
    },
    leaseMs: LEASE_MS,
    clock,
  };
}

export function refuseNewerFormat(found: number): void {
  if (found <= FORMAT_VERSION) return;
  throw new InputError(
    `This queue has format ${found}, and this Sojourn reads formats up to ${FORMAT_VERSION}. Upgrade Sojourn.`,
  );
}

export function fullMessage(queue: QueueName): string {
  return `The ${queue} queue is full. Let the workers catch up, or raise SOJOURN_QUEUE_MAX_MB.`;
}

/** A message that no consumer could ever get is the caller's fault, and must not pass for an outage. */
export function checkMessages(target: QueueName | 'log', messages: OutgoingMessage[], partitions: number): void {
  const count = target === 'inputs' || target === 'log' ? partitions : 1;
  for (const { partition, body } of messages) {
    if (!Number.isInteger(partition) || partition < 0 || partition >= count) {
      throw new RangeError(`There is no partition ${partition} in ${target}.`);
    }
    // No UTF-16 unit takes more than three bytes, so most bodies need no measuring.
    if (body.length * 3 > MAX_BODY_BYTES && Buffer.byteLength(body) > MAX_BODY_BYTES) {
      throw new RangeError(`A message for ${target} is larger than ${MAX_BODY_BYTES} bytes.`);
    }
  }
}
