import { DAY } from '@sojourn/core/time';
import { FAILURE_OUTCOMES } from '@sojourn/destinations/failure';
import type { CheckIn, KindName, Post, Receipt } from '@sojourn/destinations/port';
import { type AnyTable, DUE_INDEX, EXPIRY_INDEX, type Table } from '@sojourn/store';

const NOTICE_KEPT_MS = 90 * DAY;

export const DESTINATION_STATUSES = ['ready', 'connecting', 'confirming', 'reconnect'] as const;

export interface Destination {
  id: string;
  kind: KindName;
  name: string;
  createdAt: number;
  enabled: boolean;
  sendsCheckins: boolean;
  /** It is a channel for questions and faults. */
  sendsNotices: boolean;
  /** It may hear of venues, as well as of the user's places. */
  sendsVenues?: boolean;
  /** For a kind whose departures are optional. */
  sendsDepartures?: boolean;
  /** The user's own mark. The kind and its settings can make it so as well. */
  markedSeenByOthers: boolean;
  optedInPlaces: string[];
  excludedPlaces: string[];
  /** By the id of a place or of the user's own venue, as the user confirmed them. */
  venues: Record<string, { id: string; name: string }>;
  template: string | null;
  dailyCap: number;
  status: (typeof DESTINATION_STATUSES)[number];
  /** Why it is not ready. */
  problem: string | null;
  account: string | null;
  /** Its settings and credentials. */
  sealed: string;
  /** They went with the server's secret, and nothing can be done until the user gives them again. */
  settingsLost?: true;
  /** For a browser: the session that subscribed it. */
  sessionId?: string;
  /** For a group's: the member who chose where it points. It works only while they are one, with their private hosts. */
  managerId?: string;
  /** For a group's: it hears of nothing that began earlier. */
  newsSince?: number;
  /** An OAuth flow that has begun. */
  sealedFlow?: string;
  tokenExpiresAt?: number;
  /** One injector is refreshing the token. */
  refreshingUntil?: number;
  /** The destination has asked every injector to wait. */
  limitedUntil?: number;
  /** When it was first told the current place, since its settings last changed or it was reconnected. */
  announcedAt?: number;
  /** For a group's: the members' devices that it may retain, by key, each with the time when it had to go. */
  memberDevices?: Record<string, number | null>;
  /** Set from an attempt that did not get through, until one does. */
  failing?: { since: number; reason: string };
}

export const DELIVERY_STATES = [
  'waiting',
  'asking',
  'sent',
  'offered',
  'skipped',
  'unknown',
  'failed',
  'reconnect',
  'undoing',
  'undone',
  'dismissed',
] as const;
export type DeliveryState = (typeof DELIVERY_STATES)[number];

/** The user can dismiss these. All but a take-down go no further until the user acts. */
export const NEEDING_ATTENTION: DeliveryState[] = ['asking', 'unknown', 'failed', 'reconnect', 'undoing'];

export const ATTEMPT_STEPS = ['send', 'read-back', 'undo'] as const;
export const ATTEMPT_OUTCOMES = ['running', 'done', 'absent', 'skipped', 'interrupted', ...FAILURE_OUTCOMES] as const;

export interface Attempt {
  step: (typeof ATTEMPT_STEPS)[number];
  startedAt: number;
  endedAt: number | null;
  outcome: (typeof ATTEMPT_OUTCOMES)[number];
  detail: string | null;
}

/** One event going to one destination. Its id is the idempotency key. */
export interface Delivery {
  id: string;
  visitId: string | null;
  destination: Pick<Destination, 'id' | 'kind' | 'name'>;
  post: Post;
  state: DeliveryState;
  reason: string | null;
  /** When an injector should next look at it. During an attempt, when the lease runs out. */
  dueAt: number | null;
  /** Names the attempt that is running. */
  lease?: string;
  attempts: Attempt[];
  /** Attempts to send or undo since the user last asked, less those lost to Sojourn's own faults. It sets the backoff. */
  tries: number;
  /** When the first attempt began that may have got through. It is written before that attempt. */
  doubtSince?: number;
  /** Read-backs since the last attempt to send. */
  readBacks?: number;
  receipt?: Receipt;
  /** A hash of the account or topic that it was last sent to, where its kind has those. */
  sentTo?: string;
  approvedAt?: number;
  resentAt?: number;
  undoAskedAt?: number;
  /** On a question about a weak check-in: the delivery that a yes releases. */
  asksAbout?: string;
  /** On a question or notice: the place that its words give away. */
  namedPlaceId?: string;
  /** The same, for a venue. */
  namedVenue?: CheckIn['place'];
  /** On a question about a venue that it may not name. Nobody can say yes to that, so it only leads to the dashboard. */
  unanswerable?: boolean;
  /** On an arrival: how often its check-in has been corrected, and to what. */
  corrected?: { count: number; fingerprint: string };
  /** Its check-in was deleted, so the row goes once the take-down has succeeded or been dismissed. */
  withdrawn?: true;
}

export const NOTICE_KINDS = [
  'wrong-clock',
  'source-stopped',
  'source-expiring',
  'silent-device',
  'wrong-key',
  'reconnect',
  'delivery-unknown',
  'delivery-failed',
  'undo-failed',
  'group',
  'missed-arrival',
] as const;

export interface Notice {
  id: string;
  kind: (typeof NOTICE_KINDS)[number];
  text: string;
  createdAt: number;
  destinationId?: string;
  dismissed?: true;
  /** The phone or polled source that is at fault. */
  deviceId?: string;
  /** The group that it tells of, and the member whom it names. It goes when either does. */
  groupId?: string;
  memberId?: string;
}

/** What a destination that retains the current place was last told. Its id is the destination's. */
export interface ShownPlace {
  /** Null where that is in doubt. */
  fingerprint: string | null;
  /** When an injector should next compare it with where the user is. */
  dueAt: number | null;
  failingSince?: number;
}

/** What the operator has decided for everyone. */
export interface Controls {
  heldKinds?: KindName[];
  restoredAt?: number;
}

export const destinations: Table<Destination> = {
  name: 'destinations',
  columns: {
    id: 'text',
    kind: 'text',
    name: 'text',
    createdAt: 'number',
    enabled: 'boolean',
    sendsCheckins: 'boolean',
    sendsNotices: 'boolean',
    sendsVenues: 'boolean',
    sendsDepartures: 'boolean',
    markedSeenByOthers: 'boolean',
    optedInPlaces: 'json',
    excludedPlaces: 'json',
    venues: 'json',
    template: 'text or null',
    dailyCap: 'number',
    status: 'text',
    problem: 'text or null',
    account: 'text or null',
    sealed: 'text',
    settingsLost: 'boolean',
    sessionId: 'text',
    managerId: 'text',
    newsSince: 'number',
    sealedFlow: 'text',
    tokenExpiresAt: 'number',
    refreshingUntil: 'number',
    limitedUntil: 'number',
    announcedAt: 'number',
    memberDevices: 'json',
    failing: 'json',
  },
};

function isFailing({ state, tries }: Delivery): boolean {
  return state === 'waiting' ? tries > 0 : ['failed', 'unknown', 'reconnect'].includes(state);
}

export const deliveries: Table<
  Delivery,
  'createdAt' | 'destinationId' | 'groupId' | 'memberId' | 'attentionSince' | 'failingSince' | 'expiresAt'
> = {
  name: 'deliveries',
  columns: {
    id: 'text',
    visitId: 'text or null',
    destination: 'json',
    post: 'json',
    state: 'text',
    reason: 'text or null',
    dueAt: 'number or null',
    lease: 'text',
    attempts: 'json',
    tries: 'number',
    doubtSince: 'number',
    readBacks: 'number',
    receipt: 'json',
    sentTo: 'text',
    approvedAt: 'number',
    resentAt: 'number',
    undoAskedAt: 'number',
    asksAbout: 'text',
    namedPlaceId: 'text',
    namedVenue: 'json',
    unanswerable: 'boolean',
    corrected: 'json',
    withdrawn: 'boolean',
  },
  derived: {
    createdAt: ({ post }) => post.createdAt,
    destinationId: ({ destination }) => destination.id,
    groupId: ({ post }) => post.news?.group.id ?? null,
    memberId: ({ post }) => post.news?.person.id ?? null,
    attentionSince: ({ post, state }) => (NEEDING_ATTENTION.includes(state) ? post.createdAt : null),
    failingSince: (delivery) => (isFailing(delivery) ? delivery.post.createdAt : null),
    expiresAt({ visitId, post, withdrawn, state }) {
      if (withdrawn && state !== 'undoing') return post.createdAt;
      return visitId === null ? post.createdAt + NOTICE_KEPT_MS : null;
    },
  },
  indexes: [
    { on: ['owner', 'createdAt', 'id', 'destinationId'] },
    { on: ['owner', 'attentionSince', 'id'], whereSet: 'attentionSince' },
    { on: ['owner', 'failingSince', 'id'], whereSet: 'failingSince' },
    { on: ['owner', 'visitId', 'id'], whereSet: 'visitId' },
    { on: ['owner', 'memberId', 'id'], whereSet: 'memberId' },
    // One destination's backlog is read by the first, and passed over within the second.
    { on: ['destinationId', 'dueAt'], whereSet: 'dueAt' },
    { on: ['dueAt', 'destinationId'], whereSet: 'dueAt' },
    EXPIRY_INDEX,
  ],
};

export const notices: Table<Notice, 'expiresAt'> = {
  name: 'notices',
  columns: {
    id: 'text',
    kind: 'text',
    text: 'text',
    createdAt: 'number',
    destinationId: 'text',
    dismissed: 'boolean',
    deviceId: 'text',
    groupId: 'text',
    memberId: 'text',
  },
  derived: { expiresAt: ({ createdAt }) => createdAt + NOTICE_KEPT_MS },
  indexes: [{ on: ['owner', 'createdAt', 'id'] }, EXPIRY_INDEX],
};

/** When each key counted against a daily cap. The id names the cap. */
export const dailyCounts: Table<{ countedAt: Record<string, number> }, 'expiresAt'> = {
  name: 'daily_counts',
  columns: { countedAt: 'json' },
  derived: { expiresAt: ({ countedAt }) => Math.max(...Object.values(countedAt)) + DAY },
  indexes: [EXPIRY_INDEX],
};

export const shownPlaces: Table<ShownPlace> = {
  name: 'shown_places',
  columns: { fingerprint: 'text or null', dueAt: 'number or null', failingSince: 'number' },
  indexes: [DUE_INDEX],
};

/** One system row. */
export const deliveryControls: Table<Controls> = {
  name: 'delivery_controls',
  columns: { heldKinds: 'json', restoredAt: 'number' },
};

export const deliveryTables: AnyTable[] = [
  destinations,
  deliveries,
  notices,
  dailyCounts,
  shownPlaces,
  deliveryControls,
];
