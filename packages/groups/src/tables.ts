import type { Place } from '@sojourn/core/geo';
import { DAY } from '@sojourn/core/time';
import { type AnyTable, DUE_INDEX, EXPIRY_INDEX, sortableTime, type Table } from '@sojourn/store';

export const EVENT_KEPT_MS = 90 * DAY;

/** It owns its row, its places and destinations, and the rows of the tables below. */
export interface Group {
  id: string;
  name: string;
  createdAt: number;
  /** Set by an operator, in place of the installation's defaults. */
  caps?: Partial<GroupCaps>;
  /** From the deletion of its last owner's account until its people are gone. */
  isRemovingPeople?: true;
}

export interface GroupCaps {
  people: number;
  places: number;
  /** Fixes a second for its people, once a burst is spent. */
  rate: number;
}

export const GROUP_ROLES = ['owner', 'member'] as const;

/** Whose events a member hears of. */
export interface Follow {
  userId: string;
  placeId: string;
  arrivals: boolean;
  departures: boolean;
}

/** A missed arrival that was told, kept so that the same people hear when it comes. */
export interface Alarm {
  placeId: string;
  by: number;
  toldTo: string[];
}

/** Its id is the member's. */
export interface Membership {
  id: string;
  role: (typeof GROUP_ROLES)[number];
  joinedAt: number;
  follows: Follow[];
  /** The ids of their own destinations that carry what they follow. Absent until they choose. */
  channels?: string[];
  /** Those that were raised about this member. */
  alarms?: Alarm[];
  /** The places whose change ended their agreement, until they agree again or decline. */
  lapsed?: string[];
  /** A missed arrival may say that their phone has been silent. */
  sharesSilence: boolean;
}

/** It works once. */
export interface GroupInvitation {
  id: string;
  /** Whom it is for, in the owner's words. */
  name: string | null;
  codeHash: string;
  /** An administrator lets it create an account too. */
  createsAccount: boolean;
  createdBy: string;
  createdAt: number;
  expiresAt: number;
}

/** All that a group learns of a visit. */
export interface GroupCheckIn {
  id: string;
  userId: string;
  /** The application's own id, where this is one of its people and not a member. */
  person?: string;
  /** Only a person's has the last three. */
  place: Pick<Place, 'id' | 'name' | 'lat' | 'lon' | 'timeZone' | 'externalId' | 'tags' | 'metadata'>;
  arrivedAt: number;
  leftAt: number | null;
  leftUncertain: boolean;
  weak: boolean;
  late: boolean;
}

/** A correction moves a departure that was told. Only a person has any, and they are counted from 1. */
export type GroupNews =
  | { type: 'arrival' | 'departure'; checkIn: GroupCheckIn }
  | { type: 'correction'; checkIn: GroupCheckIn; count: number }
  | { type: 'missed'; expectationId: string; place: GroupCheckIn['place']; by: number; isPhoneSilent: boolean };

/** Reported in the transaction that decides it, and published later, so that members never contend for one counter. */
export interface GroupEvent {
  id: string;
  groupId: string;
  userId: string;
  reportedAt: number;
  news: GroupNews;
  /** Its place in the order of publication. Null until then. */
  sequence: number | null;
  /** What its publication added, so that the feed can repeat what webhooks were sent. */
  published?: { at: number; name: string; number?: number };
  /** Those for whom a delivery was planned, as it was published. */
  told?: { followers: string[]; destinations: { id: string; kind: string; name: string }[] };
}

export const groups: Table<Group> = {
  name: 'groups',
  columns: { id: 'text', name: 'text', createdAt: 'number', caps: 'json', isRemovingPeople: 'boolean' },
};

export const memberships: Table<Membership, 'userId'> = {
  name: 'memberships',
  columns: {
    id: 'text',
    role: 'text',
    joinedAt: 'number',
    follows: 'json',
    channels: 'json',
    alarms: 'json',
    lapsed: 'json',
    sharesSilence: 'boolean',
  },
  // MongoDB indexes an id only together with its owner.
  derived: { userId: ({ id }) => id },
  indexes: [{ on: ['userId'] }],
};

export const groupInvitations: Table<GroupInvitation> = {
  name: 'group_invitations',
  columns: {
    id: 'text',
    name: 'text or null',
    codeHash: 'text',
    createsAccount: 'boolean',
    createdBy: 'text',
    createdAt: 'number',
    expiresAt: 'number',
  },
  indexes: [{ on: ['codeHash'], unique: true }, EXPIRY_INDEX],
};

/** When an event's subject began. Whoever joined, agreed or was added later has no part in it. */
export function beginningOf(news: GroupNews): number {
  return news.type === 'missed' ? news.by : news.checkIn.arrivedAt;
}

/** The application's id for whom it is about. Undefined for a member. */
export function personOf(news: GroupNews): string | undefined {
  return news.type === 'missed' ? undefined : news.checkIn.person;
}

/** Events go as they were reported, and those of one moment as they happened. */
function turnOf({ reportedAt, news }: GroupEvent): string {
  const began = beginningOf(news);
  const leftAt = news.type === 'departure' ? news.checkIn.leftAt : null;
  const happened = news.type === 'correction' ? reportedAt + news.count : (leftAt ?? began);
  return [reportedAt, happened, began].map(sortableTime).join('') + news.type;
}

export const groupEvents: Table<GroupEvent, 'turn' | 'dueAt' | 'expiresAt'> = {
  name: 'group_events',
  columns: {
    id: 'text',
    groupId: 'text',
    userId: 'text',
    reportedAt: 'number',
    news: 'json',
    sequence: 'number or null',
    published: 'json',
    told: 'json',
  },
  derived: {
    turn: (event) => (event.sequence === null ? turnOf(event) : null),
    dueAt: ({ reportedAt, sequence }) => (sequence === null ? reportedAt : null),
    expiresAt: ({ published }) => (published ? published.at + EVENT_KEPT_MS : null),
  },
  indexes: [
    { on: ['owner', 'sequence', 'id'] },
    { on: ['owner', 'userId', 'sequence', 'id'] },
    { on: ['owner', 'turn', 'id'], whereSet: 'turn' },
    DUE_INDEX,
    EXPIRY_INDEX,
  ],
};

/** One row for each group, under its id. Every publication rewrites it, so no two of them overlap. */
export const groupCounters: Table<{ lastSequence: number; lastNumber: number }> = {
  name: 'group_counters',
  columns: { lastSequence: 'number', lastNumber: 'number' },
};

export interface PublishedCheckIn extends GroupCheckIn {
  /** The group's own. */
  number: number;
  /** The arrival, or its report if a fast clock dated it later than that. Whoever joined after this does not see it. */
  beganAt: number;
}

export const groupCheckIns: Table<PublishedCheckIn, 'placeId' | 'memberNumber' | 'openAt'> = {
  name: 'group_checkins',
  columns: {
    id: 'text',
    number: 'number',
    beganAt: 'number',
    userId: 'text',
    person: 'text',
    place: 'json',
    arrivedAt: 'number',
    leftAt: 'number or null',
    leftUncertain: 'boolean',
    weak: 'boolean',
    late: 'boolean',
  },
  derived: {
    placeId: ({ place }) => place.id,
    // Ordering by this leaves out people's check-ins, however many they are.
    memberNumber: ({ person, number }) => (person === undefined ? number : null),
    // The place, until a person has left it.
    openAt: ({ person, place, leftAt }) => (person !== undefined && leftAt === null ? place.id : null),
  },
  indexes: [
    { on: ['owner', 'number', 'id', 'placeId', 'arrivedAt'] },
    { on: ['owner', 'userId', 'arrivedAt', 'id'] },
    { on: ['owner', 'memberNumber', 'id'], whereSet: 'memberNumber' },
    { on: ['owner', 'openAt', 'number', 'id'], whereSet: 'openAt' },
  ],
};

export const groupTables: AnyTable[] = [
  groups,
  memberships,
  groupInvitations,
  groupEvents,
  groupCounters,
  groupCheckIns,
];
