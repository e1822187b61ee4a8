import { fstatSync } from 'node:fs';
import { SECOND } from '@sojourn/core/time';
import { InputError, messageOf, UnavailableError } from '@sojourn/runtime/errors';
import type { Environment } from '@sojourn/runtime/settings';
import type { VenueReadOptions } from '@sojourn/sources/venues/read';
import { openScratchDatabase, type ScratchDatabase } from '@sojourn/sqlite/scratch';
import { SYSTEM, type Transaction } from '@sojourn/store';
import { isNewEdition, supersede } from './earlier-loads.ts';
import { entryOf } from './entries.ts';
import { type FileFacts, type Reading, readTextFile } from './files.ts';
import { venueId } from './ids.ts';
import { type CatalogueContext, paced, TILES_A_COMMIT } from './loads.ts';
import { isOsmFile } from './osm/blocks.ts';
import { readExtract } from './osm/extract.ts';
import { Staging } from './staging.ts';
import { type CatalogueLoad, catalogueLoads, catalogueTiles, type Tile, tileId } from './tables.ts';

/** Reading takes about this much of a load's time. */
const READING_SHARE = 0.6;
const SCRATCH_FAULT = /^(database or disk is full|disk I\/O error|unable to open)/;

export interface VenueFile extends VenueReadOptions {
  /** Open for reading. The caller closes it. */
  fd: number;
  credit?: string;
  onProgress?(share: number): void;
}

/** Takes a file from its first byte to the one write that makes its venues count. */
class Loader {
  readonly #context: CatalogueContext;
  readonly #load: CatalogueLoad;
  readonly #file: VenueFile;
  readonly #scratch: ScratchDatabase;
  readonly #staging: Staging;
  #share = 0;
  #reportedAt = performance.now();

  constructor(context: CatalogueContext, load: CatalogueLoad, file: VenueFile, scratch: ScratchDatabase) {
    this.#context = context;
    this.#load = load;
    this.#file = file;
    this.#scratch = scratch;
    this.#staging = new Staging(scratch);
  }

  async run(): Promise<CatalogueLoad> {
    const { store } = this.#context;
    const staging = this.#staging;
    const { skipped, credit = this.#file.credit, extract } = await this.#read();
    const { venues, among } = staging.index();
    if (venues === 0) {
      const reasons = skipped.map(({ reason, count, first }) => ` Skipped ${count}, first at ${first}: ${reason}.`);
      throw new InputError(`it holds no venues.${reasons.join('')}`);
    }
    const facts = { name: this.#load.name, bounds: staging.bounds, extent: extract?.extent };
    const fresh = {
      ...facts,
      extract,
      among,
      add: staging.add.bind(staging),
      carryOn: () => this.#reach(READING_SHARE),
    };
    const outdated = new Set<string>();
    for (const earlier of await store.all(catalogueLoads, SYSTEM)) {
      if (this.#follows(earlier) && (await supersede(store, fresh, earlier)) === 'all') outdated.add(earlier.id);
    }
    await this.#storeTiles();
    return this.#commit(async (transaction) => {
      const replaced = (await transaction.all(catalogueLoads, SYSTEM)).filter(
        (earlier) => this.#follows(earlier) && (outdated.has(earlier.id) || isNewEdition(facts, earlier)),
      );
      for (const { id } of replaced) {
        await transaction.update(catalogueLoads, SYSTEM, id, (load) => load && { ...load, status: 'removed' as const });
      }
      return {
        ...facts,
        status: 'ready',
        share: 1,
        credit,
        venues,
        skipped,
        replaced: replaced.map(({ name }) => name),
      };
    });
  }

  #follows({ status, startedAt }: CatalogueLoad): boolean {
    return status === 'ready' && startedAt <= this.#load.startedAt;
  }

  #read(): Promise<FileFacts> {
    const { fd, encoding, asFields } = this.#file;
    const stats = fstatSync(fd);
    if (!stats.isFile()) throw new InputError('this is not a file. A folder or a pipe cannot be loaded.');
    const reading: Reading = {
      fd,
      size: stats.size,
      encoding,
      asFields,
      scratch: this.#scratch,
      reach: (share) => this.#reach(share * READING_SHARE),
      take: (venue) => {
        const id = venueId(venue, this.#load.name);
        for (const shape of venue.shapes) this.#staging.add(entryOf(id, venue, shape));
      },
    };
    return isOsmFile(fd) ? readExtract(reading) : readTextFile(reading);
  }

  async #storeTiles(): Promise<void> {
    let [batch, entriesDone]: [Tile[], number] = [[], 0];
    const write = async (transaction: Transaction, { id, tiles }: CatalogueLoad): Promise<{ tiles: number }> => {
      await Promise.all(batch.map((tile, at) => transaction.put(catalogueTiles, SYSTEM, tileId(id, tiles + at), tile)));
      return { tiles: tiles + batch.length };
    };
    for (const [tile, entries] of this.#staging.tiles()) {
      entriesDone += entries;
      if (batch.push(tile) < TILES_A_COMMIT && entriesDone < this.#staging.entries) continue;
      this.#share = READING_SHARE + ((1 - READING_SHARE) * entriesDone) / (this.#staging.entries + 1);
      await paced(() => this.#commit(write));
      batch = [];
    }
  }

  async #reach(share: number): Promise<void> {
    this.#share = share;
    if (performance.now() - this.#reportedAt > SECOND) await this.#commit(async () => ({}));
  }

  /** Each commit rewrites the load's row, so none can follow its removal. */
  async #commit(
    work: (transaction: Transaction, load: CatalogueLoad) => Promise<Partial<CatalogueLoad>>,
  ): Promise<CatalogueLoad> {
    const { store, clock } = this.#context;
    const saved = await store.transaction(async (transaction) => {
      const load = await transaction.get(catalogueLoads, SYSTEM, this.#load.id);
      if (load?.status !== 'loading') throw new InputError('the load was stopped.');
      const changed = { ...load, share: this.#share, updatedAt: clock.now(), ...(await work(transaction, load)) };
      await transaction.put(catalogueLoads, SYSTEM, load.id, changed);
      return changed;
    });
    this.#reportedAt = performance.now();
    this.#file.onProgress?.(saved.share);
    return saved;
  }
}

/**
 * Loads a file as `load`, wholly or not at all. It blocks its thread for seconds at a time, so a server runs it in
 * another process.
 */
export async function runLoad(context: CatalogueContext, load: CatalogueLoad, file: VenueFile): Promise<CatalogueLoad> {
  const scratch = openScratchDatabase();
  try {
    return await new Loader(context, load, file, scratch).run();
  } catch (error) {
    if (error instanceof InputError) throw new InputError(`${load.name}: ${error.message} Nothing was added.`);
    if (!SCRATCH_FAULT.test(messageOf(error))) throw error;
    throw new UnavailableError(`Loading venues needs space for a temporary file (${messageOf(error)}). Set TMPDIR.`);
  } finally {
    scratch.close();
  }
}

/** The settings of a process that only loads. It reads nothing twice, so the store's usual cache would be wasted. */
export function loadingSettings(env: Environment): Environment {
  return { ...env, SOJOURN_STORE_CACHE_MB: '16' };
}
