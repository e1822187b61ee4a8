import type { PbfReader } from 'pbf';
import { eachField } from './blocks.ts';

/** Only elements with a name have their tags decoded. */
export type Tags = Map<string, string>;

export interface Nodes {
  ids: number[];
  lats: number[];
  lons: number[];
  /** By the node's place in the lists. */
  named: Map<number, Tags>;
}

export interface Way {
  id: number;
  tags: Tags | undefined;
  nodeIds: number[];
}

export interface Relation {
  id: number;
  tags: Tags;
  ways: { id: number; role: string }[];
}

/** The fields of a `PrimitiveGroup`. */
const KINDS = { node: 1, dense: 2, way: 3, relation: 4 };
const WAY_MEMBER = 1;

/** Ids and coordinates are stored as differences. */
function summed(steps: number[]): number[] {
  for (let at = 1; at < steps.length; at++) steps[at] = (steps[at] as number) + (steps[at - 1] as number);
  return steps;
}

/** One `PrimitiveBlock`, of which each pass over the file decodes only what it needs. */
export class Elements {
  readonly #strings: Uint8Array[] = [];
  readonly #nameKeys: number[] = [];
  readonly #groups: Uint8Array[] = [];
  readonly #grid = { granularity: 100, lat: 0, lon: 0 };

  constructor(block: Uint8Array) {
    eachField(block, (field, reader) => {
      if (field === 1) eachField(reader.readBytes(), (_, table) => this.#addString(table.readBytes()));
      else if (field === 2) this.#groups.push(reader.readBytes());
      else if (field === 17) this.#grid.granularity = reader.readVarint();
      else if (field === 19) this.#grid.lat = reader.readVarint(true);
      else if (field === 20) this.#grid.lon = reader.readVarint(true);
    });
  }

  /** A group holds elements of one kind, so its first field tells which. */
  has(kind: 'nodes' | 'ways'): boolean {
    const fields = kind === 'ways' ? [KINDS.way] : [KINDS.node, KINDS.dense];
    return this.#groups.some((group) => fields.includes((group[0] ?? 0) >> 3));
  }

  nodes(): Nodes[] {
    const plain: Nodes = { ids: [], lats: [], lons: [], named: new Map() };
    for (const message of this.#messages(KINDS.node)) {
      const tags = this.#tagsIn(message, (field, reader) => {
        if (field === 1) plain.ids.push(reader.readSVarint());
        else if (field === 8) plain.lats.push(this.#degrees('lat', reader.readSVarint()));
        else if (field === 9) plain.lons.push(this.#degrees('lon', reader.readSVarint()));
      });
      if (tags) plain.named.set(plain.ids.length - 1, tags);
    }
    const all = [plain, ...this.#messages(KINDS.dense).map((message) => this.#denseNodes(message))];
    if (all.some(({ ids, lats, lons }) => ids.length !== lats.length || ids.length !== lons.length)) {
      throw new RangeError('Some nodes have no position.');
    }
    return all;
  }

  /** Those that are named, or `wanted`. */
  ways(isWanted: (id: number) => boolean): Way[] {
    return this.#messages(KINDS.way).flatMap((message) => {
      let id = 0;
      const tags = this.#tagsIn(message, (field, reader) => {
        if (field === 1) id = reader.readVarint(true);
      });
      if (!tags && !isWanted(id)) return [];
      const steps: number[] = [];
      eachField(message, (field, reader) => field === 8 && reader.readPackedSVarint(steps));
      return [{ id, tags, nodeIds: summed(steps) }];
    });
  }

  /** Those that are named. */
  relations(): Relation[] {
    return this.#messages(KINDS.relation).flatMap((message) => {
      let id = 0;
      const [roles, steps, types]: [number[], number[], number[]] = [[], [], []];
      const tags = this.#tagsIn(message, (field, reader) => {
        if (field === 1) id = reader.readVarint(true);
        else if (field === 8) reader.readPackedVarint(roles);
        else if (field === 9) reader.readPackedSVarint(steps);
        else if (field === 10) reader.readPackedVarint(types);
      });
      if (!tags) return [];
      const ways = summed(steps).flatMap((member, at) =>
        types[at] === WAY_MEMBER ? [{ id: member, role: this.#text(roles[at]) }] : [],
      );
      return [{ id, tags, ways }];
    });
  }

  #addString(bytes: Uint8Array): void {
    const index = this.#strings.push(bytes) - 1;
    if (bytes.length === 4 && this.#text(index) === 'name') this.#nameKeys.push(index);
  }

  #text(index = -1): string {
    const bytes = this.#strings[index];
    if (!bytes) throw new RangeError('There is no such string.');
    return (bytes as Buffer).toString();
  }

  #degrees(axis: 'lat' | 'lon', steps: number): number {
    return (this.#grid[axis] + this.#grid.granularity * steps) / 1e9;
  }

  #messages(kind: number): Uint8Array[] {
    const messages: Uint8Array[] = [];
    for (const group of this.#groups) {
      eachField(group, (field, reader) => field === kind && messages.push(reader.readBytes()));
    }
    return messages;
  }

  #tagsOf(keys: number[], values: number[]): Tags | undefined {
    if (!keys.some((key) => this.#nameKeys.includes(key))) return undefined;
    return new Map(keys.map((key, at) => [this.#text(key), this.#text(values[at])]));
  }

  #tagsIn(message: Uint8Array, readOther: (field: number, reader: PbfReader) => void): Tags | undefined {
    const [keys, values]: [number[], number[]] = [[], []];
    eachField(message, (field, reader) => {
      if (field === 2) reader.readPackedVarint(keys);
      else if (field === 3) reader.readPackedVarint(values);
      else readOther(field, reader);
    });
    return this.#tagsOf(keys, values);
  }

  #denseNodes(message: Uint8Array): Nodes {
    const [ids, lats, lons, pairs]: [number[], number[], number[], number[]] = [[], [], [], []];
    eachField(message, (field, reader) => {
      if (field === 1) reader.readPackedSVarint(ids);
      else if (field === 8) reader.readPackedSVarint(lats);
      else if (field === 9) reader.readPackedSVarint(lons);
      else if (field === 10) reader.readPackedVarint(pairs);
    });
    const named = new Map<number, Tags>();
    // Each node's keys and values alternate, and end with a 0.
    for (let at = 0, node = 0; at < pairs.length; at++, node++) {
      if (pairs[at] === 0) continue;
      const [keys, values]: [number[], number[]] = [[], []];
      for (; pairs[at]; at += 2) {
        keys.push(pairs[at] as number);
        values.push(pairs[at + 1] as number);
      }
      const tags = this.#tagsOf(keys, values);
      if (tags) named.set(node, tags);
    }
    return {
      ids: summed(ids),
      lats: summed(lats).map((steps) => this.#degrees('lat', steps)),
      lons: summed(lons).map((steps) => this.#degrees('lon', steps)),
      named,
    };
  }
}
