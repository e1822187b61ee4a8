import { type OpenSilence, QUIET_AFTER_MS, type Silence, type UnannouncedReason } from '@sojourn/core/detection';
import type { Place, Position } from '@sojourn/core/geo';
import { slotOf, type VenueGuess } from '@sojourn/core/ranking';
import { END_OF_TIME, type TimeRange } from '@sojourn/core/time';
import { derivedId } from '@sojourn/runtime/tokens';
import { DUE_INDEX, EXPIRY_INDEX, type Field, searchText, type Table, tagKeys } from '@sojourn/store';
import { replacedUntil, type StoredStay } from '@sojourn/tracking';
import { localityWords, storedLocality } from '@sojourn/venues/towns';
import { REPORT_COLUMNS } from './reports/columns.ts';

export const VISIT_STATUSES = ['checked-in', 'asking', 'declined', 'expired'] as const;
export const VISIT_ORIGINS = ['detected', 'manual', 'imported', 'trial'] as const;

/** A place, or one of the user's own venues. */
export interface VisitedPlace extends Pick<Place, 'id' | 'name' | 'lat' | 'lon' | 'timeZone'> {
  /** Absent for a place. */
  kind?: 'venue';
  category?: string;
  credit?: string;
}

/** A visit that met its place's dwell, or a stay at a venue. With a number, it is a check-in. */
export interface VisitRecord {
  id: string;
  status: (typeof VISIT_STATUSES)[number];
  origin: (typeof VISIT_ORIGINS)[number];
  /** Null while a question is open or after a no, and for imports, trials and unannounced visits. */
  number: number | null;
  /** As it was at the time, so that the record outlives the place. */
  place: VisitedPlace;
  arrivedAt: number;
  /** As the decision gave it, so that a rerun can name the visit. */
  openedAt?: number;
  dwellEndedAt: number;
  /** When the fix or wake-up that decided it was received. */
  decidedAt: number;
  /** When the processor wrote it. */
  recordedAt: number;
  leftAt: number | null;
  leftUncertain: boolean;
  device: string | null;
  weak: boolean;
  late: boolean;
  /** Recorded and never delivered: a place in log mode, a pause, an import, or an unannounced visit. */
  logOnly: boolean;
  unannounced?: UnannouncedReason;
  /** For a visit outside the hours: how long the user keeps stays, and so this. */
  keptMs?: number;
  /** In order of time. They can reach past its ends, so read them through `timeSpent` and `gapsOf`. */
  silences?: Silence[];
  /** It counts only while the visit is open. */
  openSilence?: OpenSilence;
  /** Without this, maintenance looks for its silences in the kept fixes. */
  silencesKnown?: boolean;
  /** Set where the place asks first, and for a question about a stay. */
  askUntil?: number;
  /** While it asks about a stay: the venues on offer. The first is `place`, which need not be the user's own yet. */
  guesses?: VenueGuess[];
  /** Where the person was, for a visit that began as a stay or as "check in here". */
  spot?: Position;
  /** When the user said yes to it. An automatic check-in at a venue lacks this until they do. */
  confirmedAt?: number;
  note?: string;
  /** Its own. Those of its place or venue apply too. */
  tags?: string[];
  /** The import that added it, and whose undoing removes it. */
  importId?: string;
  /** The stays whose time it took. Undoing its import brings them back. */
  replaced?: StoredStay[];
  /** What other imports gave it, which undoing them takes back. */
  amendments?: { importId: string; note?: string; gaveTimes?: boolean }[];
  /** Fields that the user has set, which nothing else may change. */
  corrected?: ('place' | 'arrivedAt' | 'leftAt')[];
  /** Once the user has changed its times: when it, and any merged into it, had been found to be. None is found again. */
  foundTimes?: TimeRange[];
}

/**
 * The tombstone of a deleted visit, which stops it from being recreated. A trial, or one deleted under 0.1.0, has no
 * times.
 */
export interface DeletedVisit extends Partial<TimeRange> {
  id: string;
}

/** The stored id of the decision's visit `key`. It starts with its owner, and tells nothing of where or when. */
export function visitIdOf(userId: string, key: string): string {
  return `${userId}-${derivedId(userId, key).slice(0, 20)}`;
}

type Derived =
  | keyof typeof REPORT_COLUMNS
  | 'placeId'
  | 'searchText'
  | 'endsAt'
  | 'dueAt'
  | 'habit'
  | 'keptFrom'
  | 'expiresAt'
  | 'unmeasuredSince'
  | 'replacedUntil'
  | 'tagKeys'
  | 'town'
  | 'country'
  | 'category'
  | 'foundFrom'
  | 'foundTo';

/** Its venue and slot, for a visit that guesses learn from. One that only a guess made must not make the next surer. */
function habitOf({ place, status, origin, confirmedAt, corrected, arrivedAt, leftAt }: VisitRecord): string | null {
  const isVouchedFor = origin !== 'detected' || confirmedAt !== undefined || corrected?.includes('place');
  const counts = place.kind === 'venue' && status === 'checked-in' && origin !== 'trial' && isVouchedFor;
  return counts ? `${place.id} ${slotOf(arrivedAt, leftAt, place.timeZone)}` : null;
}

/** A visit outside the hours is, until a file states it or the user edits it. */
export function isKeptAsStay(visit: VisitRecord): boolean {
  const { unannounced, amendments, note, tags, foundTimes, corrected, silences } = visit;
  const isEdited =
    note || tags?.length || foundTimes || corrected?.includes('place') || silences?.some(({ filled }) => filled);
  return unannounced === 'hours' && !amendments?.length && !isEdited;
}

/** From when the age of a visit that is kept as a stay counts. Null for any other, and for one that is going on. */
function keptFromOf(visit: VisitRecord): number | null {
  const { origin, recordedAt, leftAt, openSilence } = visit;
  if (!isKeptAsStay(visit)) return null;
  return origin === 'imported' ? recordedAt : (leftAt ?? openSilence?.from ?? null);
}

/** Null for a visit that is kept for good. */
export function expiryOf(visit: VisitRecord): number | null {
  const keptFrom = keptFromOf(visit);
  return keptFrom === null || visit.keptMs === undefined ? null : keptFrom + visit.keptMs;
}

/** Whether kept fixes may show silences that the visit lacks. One made of a stay waits until it has ended. */
export function isUnmeasured({ silencesKnown, origin, importId, late, spot, arrivedAt, leftAt }: VisitRecord): boolean {
  const hasFixes = origin === 'detected' || importId !== undefined || (origin === 'manual' && !late);
  if (silencesKnown || !hasFixes) return false;
  return leftAt === null ? origin === 'detected' && !spot : leftAt - arrivedAt > QUIET_AFTER_MS;
}

export type VisitField = Field<VisitRecord, Derived>;

export const visits: Table<VisitRecord, Derived> = {
  name: 'visits',
  columns: {
    id: 'text',
    status: 'text',
    origin: 'text',
    number: 'number or null',
    place: 'json',
    arrivedAt: 'number',
    openedAt: 'number',
    dwellEndedAt: 'number',
    decidedAt: 'number',
    recordedAt: 'number',
    leftAt: 'number or null',
    leftUncertain: 'boolean',
    device: 'text or null',
    weak: 'boolean',
    late: 'boolean',
    logOnly: 'boolean',
    unannounced: 'text',
    silences: 'json',
    openSilence: 'json',
    silencesKnown: 'boolean',
    keptMs: 'number',
    askUntil: 'number',
    guesses: 'json',
    spot: 'json',
    confirmedAt: 'number',
    note: 'text',
    tags: 'json',
    importId: 'text',
    replaced: 'json',
    amendments: 'json',
    corrected: 'json',
    foundTimes: 'json',
  },
  derived: {
    placeId: ({ place }) => place.id,
    searchText: ({ place, note, tags = [] }) =>
      searchText([place.name, place.category, note, ...tags, localityWords(place)].filter(Boolean).join('\n')),
    tagKeys: ({ tags }) => tagKeys(tags),
    town: ({ place }) => storedLocality(place).town,
    country: ({ place }) => storedLocality(place).country,
    category: ({ place }) => place.category ?? null,
    // Without a departure, a detected visit is ongoing, and any other counts as ending at its arrival.
    endsAt: ({ leftAt, origin, arrivedAt }) => leftAt ?? (origin === 'detected' ? END_OF_TIME : arrivedAt),
    // When an open question expires.
    dueAt: ({ status, askUntil = null }) => (status === 'asking' ? askUntil : null),
    habit: habitOf,
    keptFrom: keptFromOf,
    expiresAt: expiryOf,
    unmeasuredSince: (visit) => (isUnmeasured(visit) ? visit.recordedAt : null),
    replacedUntil,
    foundFrom: ({ foundTimes }) => foundTimes?.[0]?.from ?? null,
    foundTo: ({ foundTimes }) => foundTimes?.at(-1)?.to ?? null,
    ...REPORT_COLUMNS,
  },
  indexes: [
    // The last columns let a filter or search run within the index.
    { on: ['owner', 'arrivedAt', 'id', 'endsAt', 'dwellEndedAt', 'placeId', 'searchText'] },
    { on: ['owner', 'number', 'id', 'placeId', 'searchText'], whereSet: 'number' },
    { on: ['owner', 'placeId', 'arrivedAt', 'id'] },
    { on: ['owner', 'placeId', 'habit', 'arrivedAt'], whereSet: 'habit' },
    { on: ['owner', 'tagKeys', 'id'], whereSet: 'tagKeys' },
    { on: ['owner', 'foundTo', 'id', 'foundFrom'], whereSet: 'foundTo' },
    { on: ['owner', 'placeKind', 'lat', 'spotLat'], whereSet: 'placeKind' },
    { on: ['owner', 'dueAt', 'id'], whereSet: 'dueAt' },
    { on: ['replacedUntil'], whereSet: 'replacedUntil' },
    { on: ['unmeasuredSince'], whereSet: 'unmeasuredSince' },
    DUE_INDEX,
    EXPIRY_INDEX,
  ],
};

export const deletedVisits: Table<DeletedVisit> = {
  name: 'deleted_visits',
  columns: { id: 'text', from: 'number', to: 'number' },
  indexes: [{ on: ['owner', 'to', 'id'], whereSet: 'to' }],
};
