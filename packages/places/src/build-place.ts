import { isDeepStrictEqual } from 'node:util';
import timeZoneAt from '@photostructure/tz-lookup';
import {
  areaSquareMetres,
  DEFAULT_COOLDOWN_SECONDS,
  DEFAULT_DWELL_SECONDS,
  DEFAULT_RADIUS_METRES,
  isUsablePosition,
  outlineFault,
  type Place,
  type Position,
  polygonCentre,
  type Ring,
  reachMetres,
  type Shape,
} from '@sojourn/core/geo';
import { knownZone } from '@sojourn/core/time';
import { InputError } from '@sojourn/runtime/errors';
import type { PlaceFields } from './fields.ts';

export function timeZoneOf({ lat, lon }: Position): string {
  return knownZone(timeZoneAt(lat, lon));
}

/** The geometry treats a place as flat, which holds up to about here. */
const WIDEST_REACH_METRES = 500_000;

function refuse(field: string, reason: string): never {
  throw new InputError(`${field}: ${reason}`, { field });
}

function polygonShape(polygon: Ring[]): Shape {
  const fault = outlineFault(polygon);
  if (fault) refuse('polygon', fault.reason);
  const shape = { ...polygonCentre(polygon), polygon };
  if (!(areaSquareMetres(shape) >= 1)) refuse('polygon', 'encloses no area');
  if (reachMetres(shape) > WIDEST_REACH_METRES) refuse('polygon', 'is over 1,000 km across. Are its pairs [lon, lat]?');
  return shape;
}

function shapeOf({ polygon, radius, ...fields }: PlaceFields, before?: Place): Shape {
  if (polygon && radius !== undefined) refuse('radius', 'cannot be given with a polygon');
  // An unchanged outline is not validated again, so a place whose stored outline would now be refused stays editable.
  if (polygon && before && isDeepStrictEqual(polygon, before.polygon)) return shapeOf({}, before);
  if (polygon) return polygonShape(polygon);
  const { lat = before?.lat, lon = before?.lon } = fields;
  if (before?.polygon && radius === undefined) {
    if (lat !== before.lat || lon !== before.lon) refuse('polygon', 'must be given to move a polygon');
    return { lat: before.lat, lon: before.lon, polygon: before.polygon };
  }
  if (lat === undefined) refuse('lat', 'is required, unless there is a polygon');
  if (lon === undefined) refuse('lon', 'is required, unless there is a polygon');
  if (!isUsablePosition({ lat, lon })) refuse('lat', 'is 0 and so is lon, which devices use to mean "no position"');
  return { lat, lon, radius: radius ?? before?.radius ?? DEFAULT_RADIUS_METRES };
}

/** A place that moves takes its new zone, unless the user had chosen one. */
function zoneOf(shape: Shape, before?: Place): string {
  const chosen = before && before.timeZone !== timeZoneOf(before);
  return chosen ? before.timeZone : timeZoneOf(shape);
}

/** The place that `fields` make of `before`, or of the defaults. Null clears a field. */
export function buildPlace(id: string, fields: PlaceFields, before?: Place): Place {
  const shape = shapeOf(fields, before);
  const { hours = before?.hours, message = before?.message, tags = before?.tags } = fields;
  return {
    id,
    name: fields.name ?? before?.name ?? 'New place',
    ...shape,
    dwell: fields.dwell ?? before?.dwell ?? DEFAULT_DWELL_SECONDS,
    cooldown: fields.cooldown ?? before?.cooldown ?? DEFAULT_COOLDOWN_SECONDS,
    mode: fields.mode ?? before?.mode ?? 'auto',
    timeZone: fields.timeZone ?? zoneOf(shape, before),
    hours: hours ?? undefined,
    message: message || undefined,
    tags: tags?.length ? tags : undefined,
  };
}
