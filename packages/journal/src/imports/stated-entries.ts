import { isPrivateStay, type Rules } from '@sojourn/core/detection';
import { distanceMetres, isUsablePosition, type Position } from '@sojourn/core/geo';
import { groupBy } from '@sojourn/runtime/collections';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import type { FileCheckin, FileVenue } from '@sojourn/sources/files/read';
import { searchText } from '@sojourn/store';
import { ownVenueId, ownVenues, type VenueDraft } from '@sojourn/venues';
import { noteSkip } from './contents.ts';
import { type Entry, SLACK_MS } from './entries.ts';
import type { StatedVisit, StatedVisits } from './stated-visits.ts';
import type { Import } from './writes.ts';

const NAME_CHARACTERS = 200;
const NOTE_CHARACTERS = 1000;
const READ_AT_ONCE = 500;
/** As everywhere, 0,0 stands for no position. */
const NOWHERE: Position = { lat: 0, lon: 0 };
/** By their offset in minutes. Only whole hours have a zone that is named for its offset. */
const ZONES_OFF_THE_HOUR = new Map([
  [-210, 'America/St_Johns'],
  [-150, 'America/St_Johns'],
  [210, 'Asia/Tehran'],
  [270, 'Asia/Kabul'],
  [330, 'Asia/Kolkata'],
  [345, 'Asia/Kathmandu'],
  [390, 'Asia/Yangon'],
  [570, 'Australia/Darwin'],
  [630, 'Australia/Adelaide'],
]);

/** A visit or check-in as the file has it. */
interface Mention extends Pick<Entry, 'source' | 'from' | 'to' | 'note'> {
  position?: Position;
  venue?: FileVenue;
  utcOffsetMinutes?: number;
}

/** Without an id, a venue is its name within about a hundred metres. */
function keyOf({ venue, position = NOWHERE }: Mention): string | undefined {
  if (!venue?.name || venue.key) return venue?.key;
  return `file/${searchText(venue.name)}/${position.lat.toFixed(3)},${position.lon.toFixed(3)}`;
}

/** The position nearest to the median, so that a check-in made from elsewhere does not move its venue. */
function middleOf(positions: Position[]): Position | undefined {
  const median = (axis: keyof Position): number =>
    positions.map((position) => position[axis]).sort((a, b) => a - b)[(positions.length - 1) >> 1] ?? 0;
  const centre = { lat: median('lat'), lon: median('lon') };
  const distances = positions.map((position) => distanceMetres(position, centre));
  return positions[distances.indexOf(distances.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY))];
}

function zoneOfOffset(minutes = 0): string {
  const hours = Math.round(minutes / 60);
  if (!(hours >= -12 && hours <= 14) || minutes === 0) return 'UTC';
  // The signs of these names are the other way round.
  return ZONES_OFF_THE_HOUR.get(minutes) ?? `Etc/GMT${hours > 0 ? '-' : '+'}${Math.abs(hours)}`;
}

/** A check-in with no position takes that of the file's visit at its time. Both lists are in order of time. */
function* mentionsOf(checkins: FileCheckin[], visits: readonly StatedVisit[]): Generator<Mention> {
  let at = 0;
  for (const { time, position, ...details } of checkins) {
    while ((visits[at]?.to ?? time) < time) at++;
    const visit = visits[at];
    const during = visit && visit.from - SLACK_MS <= time ? visit.arrival : undefined;
    yield { ...details, source: 'check-in', from: time, to: time, position: position ?? during };
  }
  for (const { from, to, arrival } of visits)
    yield { source: 'stated', from, to, position: arrival, venue: arrival.venue };
}

/** What the user's own venues and all mentions of one venue say of it. Undefined where nothing names it. */
async function venueOf(
  { store, userId, job }: Import,
  key: string,
  mentions: Mention[],
): Promise<VenueDraft | undefined> {
  const own = await store.get(ownVenues, userId, ownVenueId(userId, key));
  if (own && isUsablePosition(own)) return { ...own, key };
  const named = mentions.findLast(({ venue }) => venue?.name);
  if (!named?.venue) return undefined;
  const { name, category, swarmId } = named.venue;
  const position = middleOf(mentions.flatMap((mention) => mention.position ?? []));
  const { lat, lon } = position ?? NOWHERE;
  return {
    ...{ key, lat, lon, swarmId, importId: job.id },
    name: name.slice(0, NAME_CHARACTERS),
    category: category?.slice(0, NAME_CHARACTERS),
    timeZone: position ? undefined : zoneOfOffset(named.utcOffsetMinutes),
  };
}

/**
 * The file's check-ins and visits, with their venues. It leaves out those in or beside a private place, and the
 * check-ins that Sojourn `posted` itself.
 */
export async function statedEntries(
  target: Import,
  stated: StatedVisits,
  rules: Rules,
  posted: ReadonlySet<string>,
): Promise<Entry[]> {
  const { userId, job } = target;
  const checkins = stated.checkins.filter(({ swarmId = '' }) => !posted.has(swarmId)).sort((a, b) => a.time - b.time);
  noteSkip(job.skipped, { what: 'visits', reason: 'posted by Sojourn' }, stated.checkins.length - checkins.length);
  const all = await mapInSlices(userId, mentionsOf(checkins, stated.visits), (mention) => ({
    ...mention,
    key: keyOf(mention),
    isPrivate: mention.position !== undefined && isPrivateStay(rules, mention.position),
  }));
  const mentions = all.filter(({ isPrivate }) => !isPrivate);
  const groups = [...groupBy(mentions, ({ key }) => key)];
  const venues = new Map<string | undefined, VenueDraft | undefined>();
  while (groups.length > 0) {
    const found = groups.splice(-READ_AT_ONCE).map(async ([key, group]) => {
      if (key !== undefined) venues.set(key, await venueOf(target, key, group));
    });
    await Promise.all(found);
  }
  // A check-in with no position may be at a venue that is private by its other mentions alone.
  const hidden = new Set(all.filter(({ isPrivate }) => isPrivate).map(({ key }) => key));
  const entries = await mapInSlices(userId, mentions, ({ source, from, to, note, key, ...mention }): Entry[] => {
    const venue = mention.venue?.isUnconfirmed ? undefined : venues.get(key);
    const { lat, lon } = venue ?? mention.position ?? NOWHERE;
    if (!isUsablePosition({ lat, lon }) && hidden.has(key)) return [];
    const timeZone = zoneOfOffset(mention.utcOffsetMinutes);
    return [{ source, from, to, lat, lon, venue, timeZone, note: note?.slice(0, NOTE_CHARACTERS) }];
  });
  return entries.flat();
}
