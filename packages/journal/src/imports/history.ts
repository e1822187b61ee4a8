import { setImmediate } from 'node:timers/promises';
import { changeUser, requireUser, type User } from '@sojourn/accounts';
import { Simulation } from '@sojourn/core/analysis';
import type { Decision, Departure, Stay, Visit } from '@sojourn/core/detection';
import { initialState, isOffRecord, placeById, type Rules } from '@sojourn/core/detection';
import type { Fix } from '@sojourn/core/geo';
import type { TimeRange } from '@sojourn/core/time';
import { loadRules } from '@sojourn/places';
import type { StoreAndClock } from '@sojourn/platform';
import type { Clock } from '@sojourn/runtime/clock';
import { InputError } from '@sojourn/runtime/errors';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { type Store, sortableTime, type Transaction } from '@sojourn/store';
import { retained, stays, storedTrack } from '@sojourn/tracking';
import { isKnownVisit } from '../deleted-visits.ts';
import { type VisitRecord, visits } from '../tables.ts';
import { newVisitRecord } from '../visits.ts';
import { type Contents, noteSkip, nothingUsable } from './contents.ts';
import { KnownVisits } from './known-visits.ts';
import { asFollowed } from './stated-visits.ts';
import type { ImportProgress, Skipped } from './tables.ts';

const STORED_AT_ONCE = 1000;
const OFF_RECORD = 'in an erased range, or a pause without recording';
const DELETED = 'deleted earlier';
const ALREADY_THERE = 'already there';

/** The user's settings, places and erasures, which may change during a long import. */
interface UserSettings {
  user: User;
  rules: Rules;
  erased: TimeRange[];
}

export function noProgress(): ImportProgress {
  return { share: 0, fixes: 0, from: null, to: null, visits: 0, stays: 0, skipped: [] };
}

async function readUserSettings(store: Store, userId: string): Promise<UserSettings> {
  const [user, track] = await Promise.all([requireUser(store, userId), storedTrack(store, userId)]);
  return { user, rules: await loadRules(store, user), erased: track?.state.erased ?? [] };
}

async function addUnlessKnown(transaction: Transaction, userId: string, visit: VisitRecord): Promise<boolean> {
  return !(await isKnownVisit(transaction, userId, visit.id)) && transaction.insert(visits, userId, visit.id, visit);
}

type EndedVisit = Visit & Pick<Departure, 'leftAt' | 'uncertain'>;

/** Gathers what the decision finds in a file, and stores it. It writes only visits and stays. */
class ImportWriter {
  readonly #open = new Map<string, Visit>();
  readonly #visits: EndedVisit[] = [];
  readonly #stays: Stay[] = [];
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #known: KnownVisits;
  readonly #progress: ImportProgress;

  constructor({ store, clock }: StoreAndClock, known: KnownVisits, progress: ImportProgress) {
    this.#store = store;
    this.#clock = clock;
    this.#known = known;
    this.#progress = progress;
  }

  get isFull(): boolean {
    return this.#visits.length + this.#stays.length >= STORED_AT_ONCE;
  }

  add(decisions: Decision[]): void {
    for (const decision of decisions) {
      if (decision.kind === 'arrival') this.#open.set(decision.visit.id, decision.visit);
      else if (decision.kind === 'stay') this.#stays.push(decision.stay);
      else if (decision.kind === 'departure') this.#end(decision.visitId, decision.leftAt, decision.uncertain);
      else if (decision.kind === 'near-miss' && ['cooldown', 'hours'].includes(decision.nearMiss.reason)) {
        this.#skip('visits', 'in the place’s cooldown, or outside its hours');
      }
    }
  }

  /** Nothing will ever end a visit that the file leaves open, so it ends where the person was last seen there. */
  async finish(userId: string, simulation: Simulation): Promise<void> {
    this.add(simulation.finish(this.#clock.now()));
    const { state } = simulation;
    for (const { id, placeId, dwellEndedAt } of [...this.#open.values()]) {
      this.#end(id, state.visits.find((visit) => visit.placeId === placeId)?.seenAt ?? dwellEndedAt, true);
    }
    await this.store(userId);
  }

  async store(userId: string): Promise<void> {
    const [ended, stopped] = [this.#visits.splice(0), this.#stays.splice(0)];
    await this.#store.transaction(async (transaction) => {
      // Erasures and changes to places or settings also rewrite this row, so any of them makes this transaction retry.
      await changeUser(transaction, userId, (unchanged) => unchanged);
      const settings = await readUserSettings(this.#store, userId);
      await this.#storeVisits(transaction, settings, ended);
      await this.#storeStays(transaction, settings, stopped);
    });
  }

  #end(visitId: string, leftAt: number, uncertain: boolean): void {
    const visit = this.#open.get(visitId);
    if (visit) this.#visits.push({ ...visit, leftAt: Math.max(leftAt, visit.arrivedAt), uncertain });
    this.#open.delete(visitId);
  }

  #skip(what: Skipped['what'], reason: string, count?: number): void {
    noteSkip(this.#progress.skipped, { what, reason }, count);
  }

  async #storeVisits(transaction: Transaction, settings: UserSettings, found: EndedVisit[]): Promise<void> {
    const skip = (reason: string): void => transaction.afterCommit(() => this.#skip('visits', reason));
    const { user, rules } = settings;
    const fresh: VisitRecord[] = [];
    const times = found.map(({ arrivedAt, leftAt }) => ({ from: arrivedAt, to: leftAt }));
    for (const { leftAt, uncertain, ...visit } of found) {
      const place = placeById(rules, visit.placeId);
      if (!place || place.mode === 'private') continue;
      // The id differs from a live visit's. Otherwise a phone that later uploads the same fixes would get no check-in.
      const record: VisitRecord = {
        ...newVisitRecord(user.id, { ...visit, id: `import/${visit.id}`, action: 'log' }, place, this.#clock.now()),
        ...{ origin: 'imported', device: null, late: true, leftAt, leftUncertain: uncertain },
      };
      if (isOffRecord(settings, rules, visit.arrivedAt, leftAt)) skip(OFF_RECORD);
      else if (this.#known.covers(record, rules)) skip(ALREADY_THERE);
      else if (this.#known.wasDeleted(record, visit.id, times)) skip(DELETED);
      else fresh.push(record);
      await setImmediate();
    }
    const added = await Promise.all(fresh.map((visit) => addUnlessKnown(transaction, user.id, visit)));
    transaction.afterCommit(() => this.#countAdded('visits', added));
  }

  async #storeStays(transaction: Transaction, settings: UserSettings, found: Stay[]): Promise<void> {
    const skip = (reason: string, count: number): void =>
      transaction.afterCommit(() => this.#skip('stays', reason, count));
    const { id: userId, historyDays } = settings.user;
    if (historyDays === 0) return skip('you keep no history', found.length);
    const onRecord = found.filter(({ from, to }) => !isOffRecord(settings, settings.rules, from, to));
    skip(OFF_RECORD, found.length - onRecord.length);
    const allowed = onRecord.filter((stay) => !this.#known.isDeletedTime(stay));
    skip(DELETED, onRecord.length - allowed.length);
    const kept = retained(this.#clock.now(), historyDays);
    const added = await Promise.all(
      allowed.map((stay) => transaction.insert(stays, userId, sortableTime(stay.from), { ...stay, ...kept })),
    );
    transaction.afterCommit(() => this.#countAdded('stays', added));
  }

  #countAdded(what: 'visits' | 'stays', added: boolean[]): void {
    this.#progress[what] += added.filter(Boolean).length;
    this.#skip(what, ALREADY_THERE, added.filter((isNew) => !isNew).length);
  }
}

async function startRun(
  context: StoreAndClock,
  { user, rules, erased }: UserSettings,
  progress: ImportProgress,
): Promise<{ simulation: Simulation; writer: ImportWriter }> {
  const simulation = new Simulation(rules, { state: { ...initialState(), erased } });
  return { simulation, writer: new ImportWriter(context, await KnownVisits.load(context, user), progress) };
}

/**
 * Runs a file's fixes through the decision from a fresh state, and stores the past visits and stays. It keeps
 * `progress` up to date, and calls `onWork` between batches with the share done; that may throw, to stop.
 */
export async function importHistory(
  context: StoreAndClock,
  userId: string,
  { name, fixes, stated, skipped }: Contents & { name: string },
  progress: ImportProgress,
  onWork: (share: number) => void,
): Promise<void> {
  if (fixes.count === 0) throw new InputError(nothingUsable(name, 'history', skipped));
  Object.assign(progress, { fixes: fixes.count, to: fixes.latestTime, skipped });
  const settings = await readUserSettings(context.store, userId);
  const { simulation, writer } = await startRun(context, settings, progress);
  let done = 0;
  for (const batch of fixes.batches()) {
    progress.from ??= batch[0]?.time ?? null;
    await mapInSlices(userId, [...stated.replaceStatedFixes(batch)], (fix) =>
      writer.add(simulation.feed(asFollowed(fix, simulation.state.followed))),
    );
    const offRecord = batch.filter(({ time }) => isOffRecord(settings, settings.rules, time));
    noteSkip(skipped, { what: 'fixes', reason: OFF_RECORD }, offRecord.length);
    done += batch.length;
    await (writer.isFull ? writer.store(userId) : setImmediate());
    onWork(done / fixes.count);
  }
  await writer.finish(userId, simulation);
  for (const ends of stated.innerLevels()) await importInnerVisits(context, userId, ends, progress);
}

/** The decision puts a person at one spot at a time, so each level of visits inside others has a run of its own. */
async function importInnerVisits(
  context: StoreAndClock,
  userId: string,
  ends: Fix[],
  progress: ImportProgress,
): Promise<void> {
  const { simulation, writer } = await startRun(context, await readUserSettings(context.store, userId), progress);
  await mapInSlices(userId, ends, (fix) => writer.add(simulation.feed(asFollowed(fix, simulation.state.followed))));
  await writer.finish(userId, simulation);
}
