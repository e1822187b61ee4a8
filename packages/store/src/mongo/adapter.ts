import type { ClientSession, Collection, Document, FindOptions, MongoClient } from 'mongodb';
import type { Coverage, CoverageQuery, Group, Grouping } from '../aggregates.ts';
import type { Rejection, StoreAdapter, StoredRow, Write } from '../port.ts';
import type { Query, Scope, Where } from '../query.ts';
import { owners } from '../store.ts';
import type { AnyTable, Key } from '../table.ts';
import { coveragePipeline, groupsPipeline } from './aggregates.ts';
import { Committer } from './commit.ts';
import { asStoreError, connectMongo } from './connection.ts';
import { documentId, type StoredDocument, storedRow } from './documents.ts';
import { filtersOf, findQuery, mongoField, ownedIds } from './queries.ts';

/** The default first batch is 101 documents, which would cost a second round trip. */
const BATCH_DOCUMENTS = 100_000;

export class MongoAdapter implements StoreAdapter {
  readonly #client: MongoClient;
  readonly #database: string;
  readonly #committer: Committer;
  readonly #snapshot: ClientSession | undefined;

  private constructor(client: MongoClient, database: string, snapshot?: ClientSession) {
    this.#client = client;
    this.#database = database;
    this.#committer = new Committer(client, database);
    this.#snapshot = snapshot;
  }

  static async connect(url: string): Promise<MongoAdapter> {
    const { client, database } = await connectMongo(url);
    return new MongoAdapter(client, database);
  }

  async prepare(tables: AnyTable[]): Promise<void> {
    // One table at a time: on a slow server, concurrent index builds wait for each other and time out.
    for (const table of tables) {
      const indexes = (table.indexes ?? []).map(({ on, unique = false, whereSet }) => ({
        key: Object.fromEntries(on.map((field) => [mongoField(field), 1])),
        unique,
        ...(whereSet && { partialFilterExpression: { [whereSet]: { $exists: true } } }),
      }));
      if (indexes.length > 0) await this.#use(table, (documents) => documents.createIndexes(indexes));
    }
  }

  read(table: AnyTable, keys: Key[]): Promise<StoredRow[]> {
    return this.#find(table, { _id: { $in: keys.map(documentId) } }, {});
  }

  readOwned(table: AnyTable, ownerIds: string[]): Promise<StoredRow[]> {
    return this.#find(table, { $or: ownerIds.map(ownedIds) }, { sort: { _id: 1 } });
  }

  async find(table: AnyTable, scope: Scope, query: Query): Promise<StoredRow[]> {
    // To MongoDB, a limit of 0 means none.
    if (query.limit === 0) return [];
    const { filter, sort } = findQuery(scope, query);
    return this.#find(table, filter, { sort, limit: query.limit });
  }

  groups(table: AnyTable, scope: Scope, query: Grouping): Promise<Group[]> {
    return this.#aggregate(table, groupsPipeline(scope, query));
  }

  coverage(table: AnyTable, scope: Scope, query: CoverageQuery): Promise<Coverage[]> {
    return this.#aggregate(table, coveragePipeline(scope, query));
  }

  commit(transactions: Write[][]): Promise<(Rejection | undefined)[]> {
    return this.#committer.commit(transactions);
  }

  removeSome(table: AnyTable, scope: Scope, where: Where, limit: number): Promise<number> {
    const $and = filtersOf(scope, where);
    return this.#use(table, async (documents) => {
      const ids = (await documents.find({ $and }, { limit, projection: { _id: 1 } }).toArray()).map(({ _id }) => _id);
      if (ids.length > 0) await documents.deleteMany({ _id: { $in: ids }, $and });
      return ids.length;
    });
  }

  async snapshot(): Promise<StoreAdapter> {
    const snapshot = new MongoAdapter(this.#client, this.#database, this.#client.startSession({ snapshot: true }));
    // The first read fixes the moment.
    await snapshot.#find(owners, {}, { limit: 1 });
    return snapshot;
  }

  /** MongoDB's files are its own, and it overwrites freed space only when it needs the room. */
  shredRemoved(): void {}

  close(): Promise<void> {
    return this.#snapshot ? this.#snapshot.endSession() : this.#client.close();
  }

  async #find(table: AnyTable, filter: Document, options: FindOptions): Promise<StoredRow[]> {
    const found = await this.#use(table, (documents) =>
      documents.find(filter, { batchSize: BATCH_DOCUMENTS, session: this.#snapshot, ...options }).toArray(),
    );
    return found.map((document) => storedRow(table, document));
  }

  #aggregate<Result extends Document>(table: AnyTable, pipeline: Document[]): Promise<Result[]> {
    const options = { batchSize: BATCH_DOCUMENTS, session: this.#snapshot };
    return this.#use(table, (documents) => documents.aggregate<Result>(pipeline, options).toArray());
  }

  async #use<Result>(
    { name }: AnyTable,
    work: (documents: Collection<StoredDocument>) => Promise<Result>,
  ): Promise<Result> {
    try {
      const readConcern = { level: this.#snapshot ? 'snapshot' : 'majority' } as const;
      return await work(this.#client.db(this.#database).collection<StoredDocument>(name, { readConcern }));
    } catch (error) {
      throw asStoreError(error);
    }
  }
}
