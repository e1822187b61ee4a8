import type { Position } from '@sojourn/core/geo';
import type { Findings } from '../findings.ts';
import { rowOf } from '../layout.ts';
import { accuracyOf, speedOf } from '../values/numbers.ts';
import { positionOf } from '../values/positions.ts';
import type { XmlReader } from '../xml-reader.ts';

const POINTS = ['trkpt', 'wpt', 'rtept'];
const CHILDREN = ['time', 'name', 'desc', 'cmt'];
/** Apps put these in extensions of their own, at any depth. `hdop` is a ratio, not metres, so it is no accuracy. */
const EXTENSIONS = ['speed', 'accuracy', 'hacc', 'radius', 'proximity'];

/** Track points are fixes and waypoints are places. */
export class GpxReader implements XmlReader {
  readonly #found: Findings;
  #point: { depth: number; position: Position | undefined; values: Map<string, string> } | undefined;

  constructor(found: Findings) {
    this.#found = found;
  }

  open(path: readonly string[], attributes: Record<string, string>, line: number): void {
    if (this.#point || !POINTS.includes(path.at(-1) ?? '')) return;
    this.#found.index = line;
    this.#point = { depth: path.length, position: positionOf(attributes.lat, attributes.lon), values: new Map() };
  }

  close(path: readonly string[], text: string): void {
    if (!this.#point) return;
    const { depth, position, values } = this.#point;
    const name = path.at(-1) ?? '';
    if (path.length > depth) {
      const isWanted = EXTENSIONS.includes(name) || (path.length === depth + 1 && CHILDREN.includes(name));
      if (isWanted && text && !values.has(name)) values.set(name, text);
      return;
    }
    this.#point = undefined;
    const found = this.#found;
    if (name === 'rtept') {
      found.skip('a point of a planned route');
    } else if (name === 'wpt') {
      const radius = accuracyOf(values.get('radius') ?? values.get('proximity'));
      found.addPlace(position, { name: values.get('name') ?? values.get('desc') ?? '', radius });
    } else {
      const fix = found.addFix(position, values.get('time'), found.times.givenZoneOrUtc);
      if (!fix) return;
      const notes = `${values.get('desc') ?? ''} ${values.get('cmt') ?? ''}`.trim();
      const noted = notes ? rowOf({ notes }) : undefined;
      const { accuracy, speed } = noted?.columns ?? {};
      fix.accuracy =
        accuracyOf(values.get('accuracy') ?? values.get('hacc')) ?? accuracyOf(noted?.cell(accuracy), accuracy);
      fix.speed = speedOf(values.get('speed')) ?? speedOf(noted?.cell(speed), speed);
    }
  }
}
