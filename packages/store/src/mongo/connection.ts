import { InputError, messageOf, UnavailableError } from '@sojourn/runtime/errors';
import {
  MongoClient,
  MongoClientBulkWriteError,
  MongoError,
  MongoInvalidArgumentError,
  MongoParseError,
  MongoServerError,
} from 'mongodb';
import { roundTrips } from '../round-trips.ts';

const DEFAULT_DATABASE = 'sojourn';
// Only from 8.0 does a bulk write say which of its conditional updates missed.
const OLDEST_MAJOR_VERSION = 8;
// A document that a validator refuses, or that is too large or has too large a key, fails however often it is tried.
const PERMANENT_CODES = new Set<unknown>([121, 10_334, 17_280, 17_419]);
const SNAPSHOT_TOO_OLD = 239;
const STANDALONE =
  'SOJOURN_MONGODB_URL leads to a standalone MongoDB, and transactions need a replica set. One member is enough: ' +
  'restart mongod with `--replSet rs0`, and run `rs.initiate()` once in mongosh. The data stays as it is.';

export function codeOf(error: unknown): unknown {
  if (!(error instanceof MongoClientBulkWriteError)) return error instanceof MongoServerError ? error.code : undefined;
  const [writeError] = error.writeErrors.values();
  return writeError?.code ?? codeOf(error.cause);
}

/** Maps the driver's errors: any that is not caused by the data itself becomes a retryable `UnavailableError`. */
export function asStoreError(cause: unknown): unknown {
  if (codeOf(cause) === SNAPSHOT_TOO_OLD) {
    return new InputError(
      'This took longer than MongoDB keeps a snapshot. Raise its minSnapshotHistoryWindowInSeconds.',
    );
  }
  const permanent = cause instanceof MongoInvalidArgumentError || PERMANENT_CODES.has(codeOf(cause));
  if (permanent || !(cause instanceof MongoError)) return cause;
  return new UnavailableError(`MongoDB is unavailable: ${cause.message}`, { cause });
}

function createClient(url: string): MongoClient {
  try {
    return new MongoClient(url, {
      // Identifies Sojourn's sessions, so that only its own orphaned transactions are aborted.
      appName: 'sojourn',
      ignoreUndefined: true,
      // A write that a failover could roll back must never lead to a post.
      writeConcern: { w: 'majority', journal: true },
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
    const { setName, msg } = await client.db('admin').command({ hello: 1 });
    if (Number.parseInt(version, 10) < OLDEST_MAJOR_VERSION) {
      throw new InputError(`SOJOURN_MONGODB_URL leads to MongoDB ${version}, and Sojourn needs 8.0 or later.`);
    }
    if (!setName && msg !== 'isdbgrid') throw new InputError(STANDALONE);
  } catch (error) {
    await client.close();
    throw asStoreError(error);
  }
  return { client, database: /^[^/]+\/\/[^/]+\/[^?]/.test(url) ? client.options.dbName : DEFAULT_DATABASE };
}
