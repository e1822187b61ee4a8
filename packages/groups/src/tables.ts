import type { Place } from '@sojourn/core/geo';
import { type AnyTable, DUE_INDEX, EXPIRY_INDEX, type Table } from '@sojourn/store';

/** It owns its row, its places and destinations, and the rows of the tables below. */
export interface Group {
  id: string;
  name: string;
  createdAt: number;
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
  place: Pick<Place, 'id' | 'name' | 'lat' | 'lon' | 'timeZone'>;
  arrivedAt: number;
  leftAt: number | null;
  leftUncertain: boolean;
  weak: boolean;
  late: boolean;
}

export type GroupNews =
  | { type: 'arrival' | 'departure'; checkIn: GroupCheckIn }
  | { type: 'missed'; expectationId: string; place: GroupCheckIn['place']; by: number; isPhoneSilent: boolean };

/** Reported in the transaction that decides it, and published later, so that members never contend for one counter. */
export interface GroupEvent {
  id: string;
  userId: string;
  reportedAt: number;
  news: GroupNews;
  /** Its place in the order of publication. Null until then. */
  sequence: number | null;
  /** Those for whom a delivery was planned, as it was published. */
  told?: { followers: string[]; destinations: { id: string; kind: string; name: string }[] };
}

export const groups: Table<Group> = {
  name: 'groups',
  columns: { id: 'text', name: 'text', createdAt: 'number' },
};

export const memberships: Table<Membership> = {
  name: 'memberships',
  columns: {
    id: 'text',
    role: 'text',
    joinedAt: 'number',
    follows: 'json',
    channels: 'json',
    alarms: 'json',
    sharesSilence: 'boolean',
  },
  indexes: [{ on: ['id'] }],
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

export const groupEvents: Table<GroupEvent, 'dueAt'> = {
  name: 'group_events',
  columns: { id: 'text', userId: 'text', reportedAt: 'number', news: 'json', sequence: 'number or null', told: 'json' },
  derived: { dueAt: ({ reportedAt, sequence }) => (sequence === null ? reportedAt : null) },
  indexes: [{ on: ['owner', 'sequence'] }, { on: ['owner', 'userId', 'sequence'] }, DUE_INDEX],
};

/** Written when an event is published. The number is the group's own. */
export const groupCheckIns: Table<GroupCheckIn & { number: number }> = {
  name: 'group_checkins',
  columns: {
    id: 'text',
    number: 'number',
    userId: 'text',
    place: 'json',
    arrivedAt: 'number',
    leftAt: 'number or null',
    leftUncertain: 'boolean',
    weak: 'boolean',
    late: 'boolean',
  },
  indexes: [{ on: ['owner', 'arrivedAt', 'id'] }, { on: ['owner', 'userId', 'arrivedAt'] }],
};

export const groupTables: AnyTable[] = [groups, memberships, groupInvitations, groupEvents, groupCheckIns];
