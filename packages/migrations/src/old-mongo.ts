import { asStoreError, connectMongo } from '@sojourn/store/mongo/connection';
import type { Collection, Document } from 'mongodb';
import { OLD_TABLES } from './convert.ts';
import type { OldStore } from './old-store.ts';

const PAGE_DOCUMENTS = 1000;
const OLD_INDEX = /^(by_.*|due_at|expires_at)$/;

/** Only a document of format 2 has an `id`. */
interface AnyDocument {
  _id: string;
  owner: string;
  id?: string;
  body: string;
}

function fail(error: unknown): never {
  throw asStoreError(error);
}

/** Most documents keep their `_id`, so the converted one replaces the old one, and no second copy needs room. */
export async function openOldMongo(url: string, newTables: string[]): Promise<OldStore> {
  const { client, database } = await connectMongo(url);
  const db = client.db(database);
  const collection = (name: string): Collection<AnyDocument> => db.collection(name);

  async function existing(names: string[]): Promise<string[]> {
    const found = await db.listCollections({}, { nameOnly: true }).toArray().catch(fail);
    return names.filter((name) => found.some((one) => one.name === name));
  }

  /** It filters here, as the server could time out while passing over millions of converted documents. */
  async function* oldDocuments(name: string, projection: Document): AsyncGenerator<AnyDocument[]> {
    const options = { projection, sort: { _id: 1 }, limit: PAGE_DOCUMENTS, batchSize: PAGE_DOCUMENTS } as const;
    for (let after: string | undefined = ''; after !== undefined; ) {
      const page: AnyDocument[] = await collection(name)
        .find({ _id: { $gt: after } }, options)
        .toArray()
        .catch(fail);
      after = page.length < PAGE_DOCUMENTS ? undefined : page.at(-1)?._id;
      yield page.filter(({ id }) => id === undefined);
    }
  }

  return {
    async setAside() {
      for (const table of await existing(OLD_TABLES)) {
        for (const { name = '' } of await collection(table).indexes().catch(fail))
          if (OLD_INDEX.test(name)) await collection(table).dropIndex(name).catch(fail);
      }
    },
    count: (table) => collection(table).estimatedDocumentCount().catch(fail),
    async *pages(table) {
      for await (const page of oldDocuments(table, { owner: 1, id: 1, body: 1 }))
        yield page.map(({ _id, owner, body }) => ({ owner, id: _id.slice(_id.indexOf('/') + 1), body }));
    },
    async drop(tables) {
      const names = await existing(tables);
      for (const name of names.filter((one) => newTables.includes(one))) {
        for await (const page of oldDocuments(name, { id: 1 })) {
          const filter = { _id: { $in: page.map(({ _id }) => _id) }, id: { $exists: false } };
          if (page.length > 0) await collection(name).deleteMany(filter).catch(fail);
        }
      }
      for (const name of names.filter((one) => !newTables.includes(one))) await collection(name).drop().catch(fail);
    },
    close: () => client.close(),
  };
}
