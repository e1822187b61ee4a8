import { groupBy } from '@sojourn/runtime/collections';
import type { AnyClientBulkWriteModel, Collection, Document, Filter, FindOptions, MongoClient } from 'mongodb';
import { indexedFields, indexesOf, orderField } from './indexes.ts';
import { asStoreError, connectMongo } from './mongo-connection.ts';
import type { DueQuery, ListQuery, Range, StoreAdapter, StoredRow, Write } from './port.ts';
import { type AnyTable, type Key, keyText } from './table.ts';

interface Stored extends Document {
  _id: string;
  owner: string;
  version: number;
  body: string;
}

const MAX_BATCH_ROWS = 100_000;

/** An `_id` starts with the owner, so that sharding by its ranges keeps a user's rows together. `0` follows `/`. */
function ownedIds(owner: string): { $gte: string; $lt: string } {
  const start = keyText({ owner, id: '' });
  return { $gte: start, $lt: `${start.slice(0, -1)}0` };
}

function rangeFilter(owner: string | undefined, { order, from, to }: Range): Filter<Stored> {
  const bounds = (convert: (value: string | number) => unknown): Document => ({
    ...(from !== undefined && { $gte: convert(from) }),
    ...(to !== undefined && { $lt: convert(to) }),
  });
  const inOrder = order && { [orderField(order)]: { $exists: true, ...bounds((value) => value) } };
  if (owner === undefined) return inOrder || {};
  if (inOrder) return { owner, _id: ownedIds(owner), ...inOrder };
  return { _id: { ...ownedIds(owner), ...bounds((id) => keyText({ owner, id: String(id) })) } };
}

function pastFilter(owner: string, { order, after, descending }: ListQuery): Filter<Stored> {
  if (!after) return {};
  const past = descending ? '$lt' : '$gt';
  const pastId = { _id: { [past]: keyText({ owner, id: after.id }) } };
  if (!order) return pastId;
  const field = orderField(order);
  return { [field]: { [`${past}e`]: after.sort }, $or: [{ [field]: { [past]: after.sort } }, pastId] };
}

function writeModel(namespace: string, fields: string[], write: Write): AnyClientBulkWriteModel<Document> {
  const { owner, expect, version, body, indexed } = write;
  const filter = { _id: keyText(write), ...(typeof expect === 'number' && { version: expect }) } as Document;
  if (body === null) {
    const unmatched = expect === 'absent' && { version: { $exists: false } };
    return { namespace, name: 'deleteOne', filter: { ...filter, ...unmatched } };
  }
  const present = fields.map((field, i) => [field, indexed[i]]).filter(([, value]) => value !== null);
  const row = { owner, version, body, ...Object.fromEntries(present) };
  if (expect === 'absent') return { namespace, name: 'updateOne', filter, update: { $setOnInsert: row }, upsert: true };
  return { namespace, name: 'replaceOne', filter, replacement: row, upsert: expect === 'any' };
}

export class MongoAdapter implements StoreAdapter {
  readonly #client: MongoClient;
  readonly #database: string;

  private constructor(client: MongoClient, database: string) {
    this.#client = client;
    this.#database = database;
  }

  static async connect(url: string): Promise<MongoAdapter> {
    const { client, database } = await connectMongo(url);
    return new MongoAdapter(client, database);
  }

  async prepare(tables: AnyTable[]): Promise<void> {
    const build = async (table: AnyTable): Promise<unknown> => {
      const indexes = indexesOf(table, '_id').map(({ field, columns }) => ({
        name: field,
        key: Object.fromEntries(columns.map((column) => [column, 1])),
        partialFilterExpression: { [field]: { $exists: true } },
      }));
      return indexes.length > 0 && this.#use(table, (rows) => rows.createIndexes(indexes));
    };
    // One at a time: made together on a slow server, each waits for all the others and times out.
    for (const table of tables) await build(table);
  }

  async read(table: AnyTable, keys: Key[]): Promise<(StoredRow | undefined)[]> {
    const rows = await this.#find(table, { _id: { $in: keys.map(keyText) } }, {});
    const found = new Map(rows.map((row) => [keyText(row), row]));
    return keys.map((key) => found.get(keyText(key)));
  }

  async readOwned(table: AnyTable, owners: string[]): Promise<string[]> {
    const filter = { $or: [...new Set(owners)].map((owner) => ({ _id: ownedIds(owner) })) };
    const found = groupBy(await this.#find(table, filter, { sort: { _id: 1 } }), ({ owner }) => owner);
    return owners.map((owner) => (found.get(owner) ?? []).map(({ body }) => body).join('\t'));
  }

  async write(table: AnyTable, writes: Write[]): Promise<boolean[]> {
    const fields = indexedFields(table).map(({ name }) => name);
    const models = writes.map((write) => writeModel(`${this.#database}.${table.name}`, fields, write));
    const { updateResults, deleteResults } = await this.#use(table, () =>
      this.#client.bulkWrite(models, { ordered: false, verboseResults: true }),
    );
    return writes.map(({ expect, body }, i) => {
      if (expect === 'any') return true;
      if (body === null) return deleteResults?.get(i)?.deletedCount === 1;
      const result = updateResults?.get(i);
      return expect === 'absent' ? result?.didUpsert === true : result?.matchedCount === 1;
    });
  }

  list(table: AnyTable, owner: string, query: ListQuery): Promise<StoredRow[]> {
    const direction = query.descending ? -1 : 1;
    const index = query.order && orderField(query.order);
    const filter = { $and: [rangeFilter(owner, query), pastFilter(owner, query)] };
    const sort = { ...(index && { [index]: direction }), _id: direction } as Record<string, 1 | -1>;
    return this.#find(table, filter, { sort, limit: query.limit });
  }

  due(table: AnyTable, { upTo, lanes, limit }: DueQuery): Promise<StoredRow[]> {
    const filter = { ...(lanes && { lane: { $in: lanes } }), due_at: { $exists: true, $lte: upTo } };
    return this.#find(table, filter, { sort: { due_at: 1 }, limit });
  }

  scan(table: AnyTable, after: Key | undefined, limit: number): Promise<StoredRow[]> {
    return this.#find(table, after ? { _id: { $gt: keyText(after) } } : {}, { sort: { _id: 1 }, limit });
  }

  count(table: AnyTable, owner: string | undefined, range: Range): Promise<number> {
    return this.#use(table, (rows) => rows.countDocuments(rangeFilter(owner, range)));
  }

  async removeRange(table: AnyTable, owner: string, range: Range): Promise<void> {
    await this.#use(table, (rows) => rows.deleteMany(rangeFilter(owner, range)));
  }

  removeExpired(table: AnyTable, now: number, limit: number): Promise<number> {
    if (limit === 0) return Promise.resolve(0);
    const expired = { expires_at: { $exists: true, $lte: now } };
    return this.#use(table, async (rows) => {
      const ids = (await rows.find(expired, { limit, projection: { _id: 1 } }).toArray()).map(({ _id }) => _id);
      return ids.length === 0 ? 0 : (await rows.deleteMany({ _id: { $in: ids }, ...expired })).deletedCount;
    });
  }

  /** MongoDB's files are its own, and it overwrites freed space only when it needs the room. */
  shredRemoved(): void {}

  close(): Promise<void> {
    return this.#client.close();
  }

  async #find(table: AnyTable, filter: Filter<Stored>, options: FindOptions): Promise<StoredRow[]> {
    // To MongoDB, a limit of 0 means none.
    if (options.limit === 0) return [];
    // The default first batch is 101 rows, which would cost a second round trip.
    const found = await this.#use(table, (rows) =>
      rows.find(filter, { batchSize: MAX_BATCH_ROWS, ...options }).toArray(),
    );
    return found.map(({ _id, owner, version, body }) => ({
      owner,
      id: _id.slice(_id.indexOf('/') + 1),
      version,
      body,
    }));
  }

  async #use<Result>({ name }: AnyTable, work: (rows: Collection<Stored>) => Promise<Result>): Promise<Result> {
    try {
      return await work(this.#client.db(this.#database).collection<Stored>(name));
    } catch (error) {
      throw asStoreError(error);
    }
  }
}
