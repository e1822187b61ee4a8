import { metresOutside, type Position, type Ring } from '@sojourn/core/geo';
import { groupBy } from '@sojourn/runtime/collections';

/** A way, by its nodes. */
export interface Line {
  nodeIds: number[];
  isInner: boolean;
}

/** Joins ways end to end. A ring that a missing way leaves open is given as it is. */
function joined(lines: Line[]): number[][] {
  const unused = new Set(lines.map(({ nodeIds }) => nodeIds));
  const ends = [...unused].flatMap((way) => [way[0], way.at(-1)].map((node) => ({ node, way })));
  const byEnd = groupBy(ends, ({ node }) => node);
  const rings: number[][] = [];
  for (const first of unused) {
    unused.delete(first);
    const ring = [...first];
    while (ring[0] !== ring.at(-1)) {
      const next = byEnd.get(ring.at(-1))?.find(({ way }) => unused.has(way))?.way;
      if (!next) break;
      unused.delete(next);
      for (const node of (next[0] === ring.at(-1) ? next : next.toReversed()).slice(1)) ring.push(node);
    }
    rings.push(ring);
  }
  return rings;
}

/**
 * A polygon for each closed outer ring, with its holes. Failing any, as for a pier or a park that the extract's edge
 * cuts through, a point on the line. `cornersOf` leaves out the nodes that the extract lacks.
 */
export function shapesOf(lines: Line[], cornersOf: (nodeIds: number[]) => Ring): (Position | Ring[])[] {
  const ringsOf = (isInner: boolean): { corners: Ring; isWhole: boolean }[] =>
    joined(lines.filter((line) => line.isInner === isInner)).map((nodeIds) => {
      const corners = cornersOf(nodeIds);
      return {
        corners,
        isWhole: nodeIds[0] === nodeIds.at(-1) && corners.length === nodeIds.length && corners.length > 3,
      };
    });
  const outers = ringsOf(false);
  const holes = ringsOf(true).flatMap(({ corners, isWhole }) => (isWhole ? [corners] : []));
  const at = ([lon, lat]: [number, number] = [0, 0]): Position => ({ lat, lon });
  const polygons = outers.flatMap(({ corners, isWhole }) => {
    const outline = { ...at(corners[0]), polygon: [corners] };
    return isWhole ? [[corners, ...holes.filter((hole) => metresOutside(outline, at(hole[0])) <= 0)]] : [];
  });
  if (polygons.length > 0) return polygons;
  const corners = outers.flatMap((ring) => ring.corners);
  return corners.length > 0 ? [at(corners[corners.length >> 1])] : [];
}
