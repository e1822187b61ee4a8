import { HOUR, SECOND } from '@sojourn/core/time';
import type { Cursor } from '@sojourn/sources/poll/cursor';
import type { SourceKind } from '@sojourn/sources/poll/trackers';
import { type AnyTable, EXPIRY_INDEX, type Table } from '@sojourn/store';
import type { Refusals } from '../phones/tables.ts';

/** A subscription whose holder has not renewed it for this long goes to another collector. */
export const SUBSCRIPTION_LEASE_MS = 8 * SECOND;

/** One device on a server that is asked for its fixes, or one topic on a broker that is subscribed to. */
export interface PolledSource<Kind extends SourceKind = SourceKind> {
  id: string;
  name: string;
  kind: Kind;
  url: string;
  /** The server's own name for the device. */
  device: string;
  /** Sealed. */
  secret: string;
  intervalSeconds: number;
  createdAt: number;
  /** When it was last resumed, or turned to another device. */
  startedAt?: number;
  /** When the present pause began, unless it has been paused since it was given its device. */
  pausedAt?: number;
  /** `stopped` is for rejected credentials, and `paused` is the user's choice. */
  status: 'active' | 'paused' | 'stopped';
  /** What `dueAt` ends: its interval, its wait for a turn within the quota, or its time in the queue. */
  phase: 'resting' | 'booked' | 'queued';
  dueAt: number;
  cursor: Cursor;
  /** In a row. */
  failures: number;
  lastPolledAt?: number;
  lastFixAt?: number;
  /** When a poll last found the device away from where the user's stored track has it. */
  movedAt?: number;
  /** When a fix, or the server's list, last showed whether it has the device. */
  checkedAt?: number;
  /** How many times in a row it has not had it. */
  misses?: number;
  /** The user has heard of the present silence. */
  silenceTold?: boolean;
  tokenExpiresAt?: number;
  /** The user has heard that this token is about to expire. */
  expiryTold?: boolean;
  /** Why it gives no fixes, in words fit to show. */
  problem?: string;
  /** For a subscription: names the claim that holds it. `dueAt` is then the end of the lease. */
  holder?: string;
  /** The broker has confirmed the holder's subscription. */
  subscribed?: boolean;
  refusals?: Refusals;
}

export const polledSources: Table<PolledSource> = {
  name: 'polled_sources',
  columns: {
    id: 'text',
    name: 'text',
    kind: 'text',
    url: 'text',
    device: 'text',
    secret: 'text',
    intervalSeconds: 'number',
    createdAt: 'number',
    startedAt: 'number',
    pausedAt: 'number',
    status: 'text',
    phase: 'text',
    dueAt: 'number',
    cursor: 'json',
    failures: 'number',
    lastPolledAt: 'number',
    lastFixAt: 'number',
    movedAt: 'number',
    checkedAt: 'number',
    misses: 'number',
    silenceTold: 'boolean',
    tokenExpiresAt: 'number',
    expiryTold: 'boolean',
    problem: 'text',
    holder: 'text',
    subscribed: 'boolean',
    refusals: 'json',
  },
  indexes: [{ on: ['status', 'dueAt'] }],
};

/** How one server's quota is being spent. Each time is the first that has not been given out. */
export interface Provider {
  /** The next moment at which a request may be sent. */
  nextSlotAt: number;
  /** The end of the line of sources that wait for a turn, and of the shorter one for those that go first. */
  lineEndsAt: number;
  urgentLineEndsAt: number;
  /** From a `Retry-After`. */
  blockedUntil: number;
  /** Requests in one minute of the clock, and in the minute before it. */
  usage: { minute: number; requests: number; before: number };
}

/** System rows, under the server's host and port. */
export const providers: Table<Provider, 'expiresAt'> = {
  name: 'poll_providers',
  columns: {
    nextSlotAt: 'number',
    lineEndsAt: 'number',
    urgentLineEndsAt: 'number',
    blockedUntil: 'number',
    usage: 'json',
  },
  derived: {
    expiresAt: ({ nextSlotAt, lineEndsAt, blockedUntil }) => Math.max(nextSlotAt, lineEndsAt, blockedUntil) + HOUR,
  },
  indexes: [EXPIRY_INDEX],
  transient: true,
};

/** One system row: which collector turns due sources into work. */
export const schedulerLeases: Table<{ holder: string; until: number }> = {
  name: 'poll_scheduler',
  columns: { holder: 'text', until: 'number' },
  transient: true,
};

export const pollingTables: AnyTable[] = [polledSources, providers, schedulerLeases];
