import { isOffRecord, placeById, placeTimeId } from '@sojourn/core/detection';
import { isUsablePosition, metresOutside, type Place } from '@sojourn/core/geo';
import { timeZoneOf } from '@sojourn/places/build-place';
import { searchText } from '@sojourn/store';
import { keepsStays, type StoredStay } from '@sojourn/tracking';
import { keepVenue, ownVenueId, ownVenues, type VenueDraft } from '@sojourn/venues';
import { deletedVisits, type VisitRecord, visitIdOf, visits } from '../tables.ts';
import { keptMsOf, placeSummary, timeOfVisit, venueSummary } from '../visits.ts';
import { type Entry, isNear, overlaps, remainder, SLACK_MS, sharesHalfOfBoth } from './entries.ts';
import { amend, competes, DELETED, lacksTimes, type Merge, withTimes } from './merge.ts';
import { ALREADY_THERE, NO_HISTORY, OFF_RECORD } from './writes.ts';

export type Site = { place: Place; venue?: undefined } | { venue: VenueDraft; place?: undefined };

/** It differs from a live visit's. Otherwise a phone that later uploads the same fixes would get no check-in. */
function idOf({ user }: Merge, { decided, venue, from }: Entry, site: Site): string {
  const key = decided?.id ?? placeTimeId(venue?.key ?? site.place?.id ?? '', from);
  return visitIdOf(user.id, `import/${key}`);
}

/** Has the transaction read the rows that `addVisit` will want. Reads made together share a round trip. */
export function prefetch(merge: Merge, entry: Entry, site: Site): Promise<unknown> {
  const { transaction, user } = merge;
  const id = idOf(merge, entry, site);
  return Promise.all([
    transaction.get(visits, user.id, id),
    transaction.get(deletedVisits, user.id, id),
    site.venue && transaction.get(ownVenues, user.id, ownVenueId(user.id, site.venue.key)),
  ]);
}

function isSameName(a: string, b: string): boolean {
  const [first, second] = [searchText(a), searchText(b)];
  return first.includes(second) || second.includes(first);
}

function isAtSite(merge: Merge, entry: Entry, { place, venue }: Site, other: VisitRecord): boolean {
  const { rules, user, importId, now } = merge;
  if (!isUsablePosition(other.place) && isSameName((place ?? venue).name, other.place.name)) return true;
  if (place) {
    // A visit that the user corrected to another place matches any at that time.
    if (other.place.id === place.id || other.corrected?.includes('place')) return true;
    // A venue, or a place that was deleted and made again.
    return !placeById(rules, other.place.id) && metresOutside(place, other.place) <= 0;
  }
  if (other.place.id === ownVenueId(user.id, venue.key)) return true;
  if (isUsablePosition(venue) && !isNear(venue, other.place)) return false;
  if (isSameName(venue.name, other.place.name)) return true;
  // Two sources may call one stay by different names.
  const areTimed = entry.source !== 'check-in' && !lacksTimes(other);
  return areTimed && other.importId !== importId && sharesHalfOfBoth(entry, timeOfVisit(other, now));
}

/** The visit in the journal of which the entry is another record. */
function sameVisit(merge: Merge, entry: Entry, site: Site): VisitRecord | undefined {
  const loosely = { from: entry.from - SLACK_MS, to: entry.to + SLACK_MS };
  return merge.journal.visitsDuring(loosely).find((other) => {
    const isCheckin = entry.source === 'check-in';
    // A no to Sojourn's question stands against the same fixes, but not against the user's word elsewhere.
    if (other.status !== 'checked-in' && (isCheckin || !site.place)) return false;
    if (lacksTimes(other)) {
      const isItsTime = isCheckin ? other.arrivedAt === entry.from : other.arrivedAt >= loosely.from;
      return isItsTime && isAtSite(merge, entry, site, other) && (!isCheckin || site.place !== undefined);
    }
    if (entry.source === 'stated' && !overlaps(entry, timeOfVisit(other, merge.now))) return false;
    return isAtSite(merge, entry, site, other);
  });
}

/** A visit with times needs a position, or trips would lead to 0,0. Its venue learns that too. */
async function located({ transaction, user }: Merge, visit: VisitRecord, entry: Entry): Promise<VisitRecord> {
  if (isUsablePosition(visit.place) || !isUsablePosition(entry)) return visit;
  const position = { lat: entry.lat, lon: entry.lon, timeZone: timeZoneOf(entry) };
  await transaction.update(ownVenues, user.id, visit.place.id, (own) =>
    own && !isUsablePosition(own) ? { ...own, ...position } : undefined,
  );
  return { ...visit, place: { ...visit.place, ...position } };
}

/** The visit that had the entry's time until the user changed it. */
function editedVisit(merge: Merge, entry: Entry, site: Site): VisitRecord | undefined {
  return merge.journal
    .foundDuring(entry)
    .find(({ visit, from, to }) => isAtSite(merge, entry, site, { ...visit, arrivedAt: from, leftAt: to }))?.visit;
}

async function complete(merge: Merge, entry: Entry, visit: VisitRecord): Promise<void> {
  if (entry.source !== 'check-in' && lacksTimes(visit)) {
    return amend(merge, withTimes(await located(merge, visit, entry), entry), { gaveTimes: true });
  }
  const { note } = entry;
  // One that an import gave before, and that is gone, was removed by the user.
  if (note && !visit.note?.includes(note) && !visit.amendments?.some((given) => given.note === note)) {
    return amend(merge, { ...visit, note: visit.note ? `${visit.note}\n${note}` : note }, { note });
  }
  // The file's word keeps a visit that would otherwise expire.
  if (entry.source !== 'detected' && visit.unannounced === 'hours' && !visit.amendments?.length) {
    return amend(merge, visit, {});
  }
  // The decision has just found it from these very ends.
  if (visit.importId !== merge.importId) merge.skip('visits', ALREADY_THERE);
}

async function summaryOf(
  { transaction, user }: Merge,
  entry: Entry,
  { place, venue }: Site,
): Promise<VisitRecord['place']> {
  if (place) return placeSummary(place);
  const own = await keepVenue(transaction, user.id, venue);
  if (isUsablePosition(own)) return venueSummary(own);
  if (!isUsablePosition(venue)) return venueSummary({ ...own, timeZone: entry.timeZone ?? own.timeZone });
  // An earlier export gave it no position, so it is made again with one.
  await transaction.remove(ownVenues, user.id, own.id);
  return venueSummary(await keepVenue(transaction, user.id, { ...venue, name: own.name, importId: own.importId }));
}

/** Takes the visit's time out of the stays that held it, and gives what it took. A check-in takes the whole of its stay. */
async function takeStays(merge: Merge, entry: Entry): Promise<StoredStay[]> {
  const { journal } = merge;
  const isCheckin = entry.source === 'check-in';
  const taken = isCheckin
    ? journal
        .staysDuring({ from: entry.from, to: entry.to + SLACK_MS })
        .filter((stay) => isNear(stay, entry))
        .slice(0, 1)
    : journal.staysDuring(entry).filter((stay) => competes(merge, entry, stay));
  const replaced: StoredStay[] = [];
  for (const stay of taken) {
    const left = isCheckin ? [] : remainder(stay, [entry]);
    await journal.removeStay(stay);
    for (const piece of left) await journal.putStay({ ...stay, ...piece });
    const from = left.some(({ to }) => to === entry.from) ? entry.from : stay.from;
    replaced.push({ ...stay, from, to: left.some((piece) => piece.from === entry.to) ? entry.to : stay.to });
  }
  return replaced;
}

/** Adds a visit, with no number, unless the journal has it or had it. One that it has may gain times or a note. */
export async function addVisit(merge: Merge, entry: Entry, site: Site): Promise<void> {
  const { transaction, journal, user, rules, now, importId, skip } = merge;
  const { from, to, decided, note } = entry;
  const id = idOf(merge, entry, site);
  if (isOffRecord(merge, rules, from, to)) return skip('visits', OFF_RECORD);
  const isOutOfHours = decided?.unannounced === 'hours';
  if (isOutOfHours && !keepsStays(user)) return skip('visits', NO_HISTORY);
  const known = await transaction.get(visits, user.id, id);
  if (known) {
    // An import by 0.1.0 kept no fixes, so only the same file can show the visit's silences.
    if (decided?.silences && !known.silences) await journal.putVisit({ ...known, silences: decided.silences });
    return skip('visits', ALREADY_THERE);
  }
  const same = sameVisit(merge, entry, site) ?? editedVisit(merge, entry, site);
  if (same) return complete(merge, entry, same);
  const wasDeleted =
    (await transaction.get(deletedVisits, user.id, id)) ||
    journal.isDeletedTime(entry, merge.entries) ||
    (decided && journal.isDeletedKey(decided.id)) ||
    (site.place && journal.wasDeletedWithoutTime(site.place.id, entry));
  if (wasDeleted) return skip('visits', DELETED);
  const visit: VisitRecord = {
    ...{ id, status: 'checked-in', origin: 'imported', number: null, device: null, late: true, logOnly: true },
    place: await summaryOf(merge, entry, site),
    arrivedAt: from,
    dwellEndedAt: decided?.dwellEndedAt ?? from,
    decidedAt: decided?.decidedAt ?? from,
    recordedAt: now,
    leftAt: entry.source === 'check-in' ? null : to,
    leftUncertain: decided?.uncertain ?? false,
    weak: decided?.weak ?? false,
    unannounced: decided?.unannounced,
    keptMs: isOutOfHours ? keptMsOf(user) : undefined,
    silences: decided?.silences,
    silencesKnown: entry.source !== 'check-in',
    note,
    importId,
  };
  const replaced = await takeStays(merge, entry);
  const [stay] = replaced;
  if (!stay) await journal.putVisit(visit);
  else if (entry.source !== 'check-in') await journal.putVisit({ ...visit, replaced });
  else {
    const amendments = stay.importId ? [{ importId: stay.importId, gaveTimes: true }] : undefined;
    await journal.putVisit({ ...withTimes(visit, stay), replaced, amendments });
  }
  merge.count('visits');
}
