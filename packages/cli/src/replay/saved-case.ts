import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type KeptFix, placesNear, type Rules } from '@sojourn/core/detection';
import type { Place, Position } from '@sojourn/core/geo';
import { isoTime, isoTimeOrNull } from '@sojourn/core/time';
import { relocation } from '@sojourn/operations';
import { InputError, messageOf } from '@sojourn/runtime/errors';

/** The decision ignores where a private fix was, so any private place stands in for the real ones. */
const PRIVATE_SPOT = { lat: -80, lon: 170 };
const PRIVATE_PLACE = {
  type: 'Feature',
  geometry: { type: 'Point', coordinates: [PRIVATE_SPOT.lon, PRIVATE_SPOT.lat] },
  properties: { name: 'Private', radius: 100, mode: 'private' },
};

/** Writes a user's fixes, and the places that they came near, as files for `detect` that name nothing real. */
export class SavedCase {
  readonly placesPath: string;
  readonly tracePath: string;
  readonly #trace: number;
  readonly #devices: string[] = [];
  readonly #places = new Set<Place>();
  #relocation: ((position: Position) => Position) | undefined;

  constructor(folder: string) {
    this.placesPath = join(folder, 'places.geojson');
    this.tracePath = join(folder, 'trace.csv');
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(this.placesPath, '', { flag: 'wx', mode: 0o600 });
      this.#trace = openSync(this.tracePath, 'wx', 0o600);
    } catch (cause) {
      throw new InputError(`--save needs a new or empty folder that it can write to: ${messageOf(cause)}.`);
    }
    writeFileSync(this.#trace, 'time,received,device,lat,lon,accuracy,speed,hint,written\n');
  }

  add(fix: KeptFix, rules: Rules): void {
    if (!this.#devices.includes(fix.device)) this.#devices.push(fix.device);
    const { lat, lon } = fix.private ? PRIVATE_SPOT : this.#move(fix);
    const details = fix.private ? ['', '', '', ''] : [fix.accuracy, fix.speed, fix.hint, isoTimeOrNull(fix.written)];
    const device = `device-${this.#devices.indexOf(fix.device) + 1}`;
    writeFileSync(this.#trace, `${[isoTime(fix.time), isoTime(fix.received), device, lat, lon, ...details].join()}\n`);
    if (fix.private) return;
    for (const place of placesNear(rules, fix)) if (place.mode !== 'private') this.#places.add(place);
  }

  close(): void {
    closeSync(this.#trace);
    const features = [...[...this.#places].map((place, index) => this.#feature(place, index)), PRIVATE_PLACE];
    writeFileSync(this.placesPath, `${JSON.stringify({ type: 'FeatureCollection', features }, null, 1)}\n`);
  }

  #move(position: Position): Position {
    this.#relocation ??= relocation(position);
    return this.#relocation(position);
  }

  #feature(place: Place, index: number): object {
    const { polygon, radius, dwell, cooldown, mode, hours, timeZone } = place;
    const pair = ([lon, lat]: [number, number]): number[] => {
      const moved = this.#move({ lat, lon });
      return [moved.lon, moved.lat];
    };
    const geometry = polygon
      ? { type: 'Polygon', coordinates: polygon.map((ring) => ring.map(pair)) }
      : { type: 'Point', coordinates: pair([place.lon, place.lat]) };
    // A zone tells the region, so it goes only where hours need it.
    const properties = {
      name: `Place ${index + 1}`,
      radius,
      dwell,
      cooldown,
      mode,
      hours,
      timeZone: hours ? timeZone : 'UTC',
    };
    return { type: 'Feature', geometry, properties };
  }
}
