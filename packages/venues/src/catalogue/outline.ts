import { METRES_PER_DEGREE, type Ring, wrapDegrees } from '@sojourn/core/geo';

/** An outline is read and measured for each guess near it. */
const MOST_CORNERS = 200;
const LEAST_TOLERANCE_METRES = 1;

/** Douglas–Peucker, for all tolerances at once: the largest, in metres, at which each corner is kept. */
function weightsOf(ring: Ring): number[] {
  const [lon, lat] = ring[0] ?? [0, 0];
  const xs = ring.map((corner) => wrapDegrees(corner[0] - lon) * Math.cos((lat * Math.PI) / 180) * METRES_PER_DEGREE);
  const ys = ring.map((corner) => (corner[1] - lat) * METRES_PER_DEGREE);
  const weights = ring.map(() => 0);
  const spans: [from: number, to: number, most: number][] = [[0, ring.length - 1, Number.POSITIVE_INFINITY]];
  for (const [from, to, most] of spans) {
    const [x, y] = [xs[from] as number, ys[from] as number];
    const [dx, dy] = [(xs[to] as number) - x, (ys[to] as number) - y];
    let [farthest, metres] = [0, LEAST_TOLERANCE_METRES];
    for (let at = from + 1; at < to; at++) {
      const east = (xs[at] as number) - x;
      const north = (ys[at] as number) - y;
      const share = Math.max(0, Math.min(1, (east * dx + north * dy) / (dx * dx + dy * dy || 1)));
      const off = Math.sqrt((east - share * dx) ** 2 + (north - share * dy) ** 2);
      if (off > metres) [farthest, metres] = [at, off];
    }
    if (farthest === 0) continue;
    const weight = Math.min(metres, most);
    weights[farthest] = weight;
    spans.push([from, farthest, weight], [farthest, to, weight]);
  }
  return weights;
}

function closed(ring: Ring): Ring {
  return String(ring[0]) === String(ring.at(-1)) ? ring : [...ring, ...ring.slice(0, 1)];
}

/** The polygon with its most telling corners and holes. Undefined where it encloses nothing. */
export function simplified(polygon: Ring[]): Ring[] | undefined {
  const rings = polygon.map(closed);
  const weights = rings.map(weightsOf);
  const tolerance = weights.flat().sort((a, b) => b - a)[MOST_CORNERS] ?? 0;
  const [outline = [], ...holes] = rings.map((ring, index) =>
    ring.filter((_, at) => at === 0 || at === ring.length - 1 || (weights[index]?.[at] ?? 0) > tolerance),
  );
  return outline.length > 3 ? [outline, ...holes.filter((hole) => hole.length > 3)] : undefined;
}
