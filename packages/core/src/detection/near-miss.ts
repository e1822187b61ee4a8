import { distanceMetres, metresOutside, stretchPolygon } from '../geo/geometry.ts';
import type { Place } from '../geo/place.ts';
import { hoursIncluding } from '../time/hours.ts';
import { MINUTE, SECOND } from '../time/time.ts';
import type { NearMiss, NearMissReason } from './decision.ts';
import { placeTimeId } from './ids.ts';
import type { Stop } from './state.ts';
import { formatDistance, formatDuration, formatMoment } from './wording.ts';

/** A suggested edge lies this far past the centre of the stay, as its fixes scatter around that. */
export const MARGIN_METRES = 15;
/** No larger radius is suggested for coarse fixes, as the circle would no longer be the same place. */
const WIDEST_RADIUS_METRES = 500;
const DWELL_STEP_SECONDS = 30;

type Details = Pick<NearMiss, 'sentence' | 'change'> & { figures?: Partial<NearMiss['figures']> };

function nearMiss(place: Place, { from, to, lat, lon }: Stop, reason: NearMissReason, details: Details): NearMiss {
  const figures = { stayedSeconds: Math.round((to - from) / SECOND), ...details.figures };
  return { id: placeTimeId(place.id, from), placeId: place.id, from, to, lat, lon, reason, ...details, figures };
}

function stayed({ from, to }: Stop): string {
  return `Stayed ${formatDuration(to - from)}`;
}

function radiusHolding(place: Place, stop: Stop, marginMetres: number): number {
  return Math.ceil((distanceMetres(place, stop) + marginMetres) / 5) * 5;
}

export function missedOutside(place: Place, stop: Stop): NearMiss {
  const outsideMetres = Math.ceil(metresOutside(place, stop));
  const radius = radiusHolding(place, stop, MARGIN_METRES);
  const remedy = place.polygon
    ? `an outline reaching ${formatDistance(outsideMetres + MARGIN_METRES)} further`
    : `a radius of ${formatDistance(radius)}`;
  return nearMiss(place, stop, 'outside', {
    figures: { outsideMetres },
    sentence: `${stayed(stop)}, ${formatDistance(outsideMetres)} outside; ${remedy} would have matched.`,
    change: place.polygon ? { polygon: stretchPolygon(place.polygon, stop, MARGIN_METRES) } : { radius },
  });
}

export function missedTooShort(place: Place, stop: Stop, countedMs: number): NearMiss {
  const dwell = Math.floor(countedMs / SECOND / DWELL_STEP_SECONDS) * DWELL_STEP_SECONDS;
  const [needed, enough] = [place.dwell, dwell].map((seconds) => formatDuration(seconds * SECOND));
  return nearMiss(place, stop, 'too-short', {
    figures: { stayedSeconds: Math.round(countedMs / SECOND), dwellSeconds: place.dwell },
    sentence: `Stayed ${formatDuration(countedMs)} of the ${needed} needed; a dwell of ${enough} would have matched.`,
    change: { dwell },
  });
}

export function missedTooCoarse(place: Place, stop: Stop, accuracy: number): NearMiss {
  const radius = radiusHolding(place, stop, accuracy + MARGIN_METRES);
  const change = !place.polygon && radius <= WIDEST_RADIUS_METRES ? { radius } : null;
  const remedy = change ? `a radius of ${formatDistance(radius)}` : 'precise location on the phone';
  return nearMiss(place, stop, 'too-coarse', {
    figures: { accuracyMetres: Math.round(accuracy) },
    sentence: `${stayed(stop)}, but no fix was better than ${formatDistance(accuracy)}; ${remedy} would have matched.`,
    change,
  });
}

export function missedInCooldown(place: Place, stop: Stop, otherArrival: number): NearMiss {
  const apartMs = Math.abs(stop.from - otherArrival);
  const cooldown = Math.floor(apartMs / MINUTE) * 60;
  const [apart, current, enough] = [apartMs, place.cooldown * SECOND, cooldown * SECOND].map(formatDuration);
  const relation = otherArrival < stop.from ? 'after the last' : 'before the next';
  return nearMiss(place, stop, 'cooldown', {
    figures: { sinceLastArrivalSeconds: Math.round(apartMs / SECOND), cooldownSeconds: place.cooldown },
    sentence: `Arrived ${apart} ${relation} check-in here, within the cooldown of ${current}; a cooldown of ${enough} would have matched.`,
    change: { cooldown },
  });
}

export function missedOutOfHours(place: Place, stop: Stop): NearMiss {
  const hours = hoursIncluding(place.hours ?? [], stop.from, place.timeZone);
  const added = hours.at(-1);
  return nearMiss(place, stop, 'hours', {
    sentence: `Arrived on ${formatMoment(stop.from, place.timeZone)}, outside this place's hours; adding ${added?.from} to ${added?.to} on that day would have matched.`,
    change: { hours },
  });
}

export function missedInPause(place: Place, stop: Stop): NearMiss {
  return nearMiss(place, stop, 'paused', {
    sentence: `Arrived on ${formatMoment(stop.from, place.timeZone)} while check-ins were paused; the visit was recorded and sent nowhere.`,
    change: null,
  });
}

/** The halves of any sentence above, stored ones included: what happened, and what would have matched. */
export function clausesOf({ sentence }: NearMiss): { fact: string; remedy: string } {
  const [fact = '', rest = ''] = sentence.split('; ');
  return { fact, remedy: rest.replace(' would have matched.', '') };
}
