import { InputError, messageOf, UnavailableError } from '@sojourn/runtime/errors';
import { MongoClient, MongoError, MongoParseError, MongoServerError } from 'mongodb';
import { roundTrips } from './round-trips.ts';

const DEFAULT_DATABASE = 'sojourn';
// Only from 8.0 does a bulk write say which of its conditional updates missed.
const OLDEST_MAJOR_VERSION = 8;
// A document or index key that is too large fails however often it is tried.
const PERMANENT_CODES = new Set<unknown>([10_334, 17_280, 17_419]);

/** Sorts the driver's errors: all but a fault in the data itself are outages, which pass. */
export function asStoreError(cause: unknown): unknown {
  const permanent = cause instanceof MongoServerError && PERMANENT_CODES.has(cause.code);
  if (permanent || !(cause instanceof MongoError)) return cause;
  return new UnavailableError(`MongoDB is unavailable: ${cause.message}`, { cause });
}

function createClient(url: string): MongoClient {
  try {
    return new MongoClient(url, {
      // A write that a failover could roll back must never lead to a post.
      writeConcern: { w: 'majority', journal: true },
      readConcernLevel: 'majority',
      readPreference: 'primary',
      serverSelectionTimeoutMS: 10_000,
      socketTimeoutMS: 30_000,
      maxPoolSize: 20,
      monitorCommands: true,
    });
  } catch (cause) {
    const detail = cause instanceof MongoParseError ? `: ${messageOf(cause).replaceAll(url, 'it')}` : '';
    throw new InputError(`SOJOURN_MONGODB_URL is not a MongoDB address${detail}.`);
  }
}

export async function connectMongo(url: string): Promise<{ client: MongoClient; database: string }> {
  const client = createClient(url);
  client.on('commandStarted', () => roundTrips.inc());
  try {
    const { version } = await client.db('admin').command({ buildInfo: 1 });
    if (Number.parseInt(version, 10) < OLDEST_MAJOR_VERSION) {
      throw new InputError(`SOJOURN_MONGODB_URL leads to MongoDB ${version}, and Sojourn needs 8.0 or later.`);
    }
  } catch (error) {
    await client.close();
    throw asStoreError(error);
  }
  return { client, database: /^[^/]+\/\/[^/]+\/[^?]/.test(url) ? client.options.dbName : DEFAULT_DATABASE };
}
