import { cellOf } from '@sojourn/core/geo';
import { Inserter, rowsOf, type ScratchDatabase } from '@sojourn/sqlite/scratch';
import { type Bounds, boundsAround, joinBounds } from './bounds.ts';
import { type Entry, positionOf } from './entries.ts';
import type { Tile } from './tables.ts';

/** So that most rows fit a page of the database, and a query reads little that it does not want. */
const TILE_CHARACTERS = 1700;
/** Within a cell, entries go in strips this many millionths of a degree high, and from west to east in each. */
const STRIP_HEIGHT = 1000;

/** Outwards, to about 10 m, as short numbers keep a backup small. */
function rounded({ south, north, west, east }: Bounds): Bounds {
  const [down, up] = [(at: number) => Math.floor(at * 1e4) / 1e4, (at: number) => Math.ceil(at * 1e4) / 1e4];
  return { south: down(south), north: up(north), west: down(west), east: up(east) };
}

/** Holds a file's entries on disk until all are read, and gives them back as tiles. */
export class Staging {
  entries = 0;
  bounds: Bounds | undefined;
  readonly #db: ScratchDatabase;
  readonly #inserter: Inserter;

  constructor(db: ScratchDatabase) {
    this.#db = db;
    db.exec('CREATE TABLE entries (id TEXT, cell TEXT, strip INTEGER, entry TEXT)');
    this.#inserter = new Inserter(db, 'entries', 4);
  }

  add(entry: Entry): void {
    const [id, lat, lon, reach] = entry;
    const position = positionOf(entry);
    const strip = Math.floor(lat / STRIP_HEIGHT) * 1e9 + lon;
    this.#inserter.add(id, cellOf(position, reach), strip, JSON.stringify(entry));
    this.bounds = joinBounds(this.bounds, boundsAround(position, reach));
    this.entries++;
  }

  /** Gives the number of venues so far, and a way to ask which of some ids they have. */
  index(): { venues: number; among(ids: string[]): Set<string> } {
    this.#inserter.flush();
    this.#db.exec('CREATE TABLE ids (id TEXT PRIMARY KEY) WITHOUT ROWID');
    const { changes } = this.#db.prepare('INSERT OR IGNORE INTO ids SELECT id FROM entries ORDER BY id').run();
    const find = this.#db.prepare('SELECT ids.id FROM json_each(?) asked CROSS JOIN ids ON ids.id = asked.value');
    return { venues: Number(changes), among: (ids) => new Set(find.all(JSON.stringify(ids)).flat()) };
  }

  /** In the order of their cells, in which the store's index takes them fastest. Each comes with its count of entries. */
  *tiles(): Generator<[Tile, number]> {
    this.#inserter.flush();
    const sorted = rowsOf<[string, string]>(this.#db, 'SELECT cell, entry FROM entries ORDER BY cell, strip');
    let open: { cell: string; bounds?: Bounds; texts: string[]; length: number } | undefined;
    const close = ({ cell, bounds, texts }: NonNullable<typeof open>): [Tile, number] => [
      { cell, ...rounded(bounds as Bounds), entries: `[${texts}]` },
      texts.length,
    ];
    for (const [cell, text] of sorted) {
      if (open && (open.cell !== cell || open.length + text.length > TILE_CHARACTERS)) {
        yield close(open);
        open = undefined;
      }
      const entry: Entry = JSON.parse(text);
      open ??= { cell, texts: [], length: 0 };
      open.bounds = joinBounds(open.bounds, boundsAround(positionOf(entry), entry[3]));
      open.texts.push(text);
      open.length += text.length + 1;
    }
    if (open) yield close(open);
  }
}
