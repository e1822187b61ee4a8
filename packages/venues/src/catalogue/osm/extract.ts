import type { Position, Ring } from '@sojourn/core/geo';
import { Inserter, rowsOf } from '@sojourn/sqlite/scratch';
import { type Bounds, boundsAround, boundsMeet } from '../bounds.ts';
import type { FileFacts, Reading } from '../files.ts';
import { type Block, decoding, listBlocks, readHeader, unpackBlock } from './blocks.ts';
import { Coverage } from './coverage.ts';
import { Elements, type Nodes, type Relation, type Way } from './elements.ts';
import { IdFilter } from './id-filter.ts';
import { type Line, shapesOf } from './shapes.ts';
import { type Description, describe, OSM_CREDIT } from './tags.ts';

const AREA_TYPES = ['multipolygon', 'boundary'];
const SCHEMA = `
  CREATE TABLE outlined (venue TEXT);
  CREATE TABLE ways (id INTEGER PRIMARY KEY, nodes TEXT);
  CREATE TABLE nodes (id INTEGER PRIMARY KEY, lon INTEGER, lat INTEGER)`;
/** OpenStreetMap's own precision. */
const SCALE = 1e7;

/** A venue that waits for its corners: a way's nodes, or a relation's ways. */
interface Outlined extends Description {
  id: string;
  nodeIds?: number[];
  ways?: Relation['ways'];
}

/**
 * Relations name ways, and ways name nodes, but a file has them in the opposite order. So it is read in three passes,
 * each of which notes what the next must keep. What is kept goes to disk, and memory does not grow with the file.
 */
class Extract {
  readonly #reading: Reading;
  readonly #outlined: Inserter;
  readonly #ways: Inserter;
  readonly #nodes: Inserter;
  readonly #wantedWays = new IdFilter();
  readonly #wantedNodes = new IdFilter();
  readonly #coverage = new Coverage();
  #outlinedCount = 0;

  constructor(reading: Reading) {
    this.#reading = reading;
    reading.scratch.exec(SCHEMA);
    this.#outlined = new Inserter(reading.scratch, 'outlined', 1);
    this.#ways = new Inserter(reading.scratch, 'ways', 2);
    this.#nodes = new Inserter(reading.scratch, 'nodes', 3);
  }

  async read(): Promise<FileFacts> {
    const { fd, size } = this.#reading;
    const [first, ...rest] = listBlocks(fd, size) as [Block, ...Block[]];
    const box = decoding(first.at, () => readHeader(unpackBlock(fd, first)));
    const holding = { nodes: [] as Block[], ways: [] as Block[] };
    const data = rest.filter(({ type }) => type === 'OSMData');
    const relationsIn = (elements: Elements, block: Block): Relation[] => {
      for (const kind of ['nodes', 'ways'] as const) if (elements.has(kind)) holding[kind].push(block);
      return elements.relations();
    };
    const waysIn = (elements: Elements): Way[] => elements.ways((id) => this.#wantedWays.mayHave(id));
    for await (const relations of this.#pass(data, 0, 0.2, relationsIn)) relations.forEach(this.#takeRelation, this);
    for await (const ways of this.#pass(holding.ways, 0.2, 0.45, waysIn)) ways.forEach(this.#takeWay, this);
    for await (const groups of this.#pass(holding.nodes, 0.45, 0.8, (elements) => elements.nodes())) {
      groups.forEach(this.#takeNodes, this);
    }
    const skipped = await this.#drawOutlines(0.8);
    const extent: Bounds = box ?? this.#coverage.bounds;
    const covers = (position: Position): boolean =>
      boundsMeet(extent, boundsAround(position, 0)) && this.#coverage.surrounds(position);
    return { skipped, credit: OSM_CREDIT, extract: { extent, covers } };
  }

  async *#pass<Found>(
    blocks: Block[],
    fromShare: number,
    toShare: number,
    decode: (elements: Elements, block: Block) => Found,
  ): AsyncGenerator<Found> {
    for (const [index, block] of blocks.entries()) {
      await this.#reading.reach(fromShare + ((toShare - fromShare) * index) / blocks.length);
      yield decoding(block.at, () => decode(new Elements(unpackBlock(this.#reading.fd, block)), block));
    }
  }

  #addOutlined(venue: Outlined): void {
    this.#outlined.add(JSON.stringify(venue));
    this.#outlinedCount++;
  }

  #takeRelation({ id, tags, ways }: Relation): void {
    const description = AREA_TYPES.includes(tags.get('type') ?? '') && describe(tags);
    if (!description) return;
    this.#addOutlined({ ...description, id: `relation/${id}`, ways });
    for (const way of ways) this.#wantedWays.add(way.id);
  }

  #takeWay({ id, tags, nodeIds }: Way): void {
    const [description, isMember] = [describe(tags), this.#wantedWays.mayHave(id)];
    if (description) this.#addOutlined({ ...description, id: `way/${id}`, nodeIds });
    if (isMember) this.#ways.add(id, JSON.stringify(nodeIds));
    if (description || isMember) for (const node of nodeIds) this.#wantedNodes.add(node);
  }

  #takeNodes({ ids, lats, lons, named }: Nodes): void {
    for (let at = 0; at < ids.length; at++) {
      const id = ids[at] as number;
      const lat = lats[at] as number;
      const lon = lons[at] as number;
      if (Math.abs(lat) > 90 || Math.abs(lon) > 180) continue;
      this.#coverage.add(lat, lon);
      if (this.#wantedNodes.mayHave(id)) this.#nodes.add(id, Math.round(lon * SCALE), Math.round(lat * SCALE));
      const description = describe(named.get(at));
      if (description) this.#reading.take({ ...description, id: `node/${id}`, shapes: [{ lat, lon }] });
    }
  }

  async #drawOutlines(fromShare: number): Promise<FileFacts['skipped']> {
    const { scratch, take, reach } = this.#reading;
    for (const inserter of [this.#outlined, this.#ways, this.#nodes]) inserter.flush();
    const findWay = scratch.prepare('SELECT nodes FROM ways WHERE id = ?');
    const findCorners = scratch.prepare(
      `SELECT json_group_array(json_array(lon, lat)) FROM json_each(?) asked CROSS JOIN nodes ON nodes.id = asked.value`,
    );
    const cornersOf = (nodeIds: number[]): Ring =>
      (JSON.parse(findCorners.get(JSON.stringify(nodeIds))[0]) as Ring).map(([lon, lat]) => [lon / SCALE, lat / SCALE]);
    const linesOf = ({ id, role }: Relation['ways'][number]): Line[] =>
      findWay.all(id).map(([nodes]) => ({ nodeIds: JSON.parse(nodes), isInner: role === 'inner' }));
    const missing = { reason: 'the extract has none of its nodes', count: 0, first: '' };
    let done = 0;
    for (const [text] of rowsOf<[string]>(scratch, 'SELECT venue FROM outlined')) {
      const { nodeIds, ways = [], ...venue }: Outlined = JSON.parse(text);
      const shapes = shapesOf(nodeIds ? [{ nodeIds, isInner: false }] : ways.flatMap(linesOf), cornersOf);
      if (shapes.length > 0) take({ ...venue, shapes });
      else if (missing.count++ === 0) missing.first = venue.id;
      await reach(fromShare + ((1 - fromShare) * ++done) / this.#outlinedCount);
    }
    return missing.count > 0 ? [missing] : [];
  }
}

export function readExtract(reading: Reading): Promise<FileFacts> {
  return new Extract(reading).read();
}
