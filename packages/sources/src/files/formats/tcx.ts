import type { Findings } from '../findings.ts';
import { speedOf } from '../values/numbers.ts';
import { positionOf } from '../values/positions.ts';
import type { XmlReader } from '../xml-reader.ts';

const FIELDS = ['time', 'latitudedegrees', 'longitudedegrees', 'speed'];

/** Garmin's Training Center XML. Courses are skipped: they have times, but only planned ones. */
export class TcxReader implements XmlReader {
  readonly #found: Findings;
  readonly #values = new Map<string, string>();

  constructor(found: Findings) {
    this.#found = found;
  }

  open(path: readonly string[], _attributes: Record<string, string>, line: number): void {
    if (path.at(-1) !== 'trackpoint') return;
    this.#found.index = line;
    this.#values.clear();
  }

  close(path: readonly string[], text: string): void {
    const found = this.#found;
    const name = path.at(-1) ?? '';
    if (FIELDS.includes(name)) this.#values.set(name, text);
    if (name !== 'trackpoint') return;
    if (path.includes('course')) {
      found.skip('a point of a planned route');
      return;
    }
    const [time, lat, lon, speed] = FIELDS.map((field) => this.#values.get(field));
    const fix = found.addFix(positionOf(lat, lon), time, found.times.givenZoneOrUtc);
    if (fix) fix.speed = speedOf(speed);
  }
}
