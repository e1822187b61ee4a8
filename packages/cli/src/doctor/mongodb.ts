import type { Clock } from '@sojourn/runtime/clock';
import { connectMongo } from '@sojourn/store/mongo/connection';
import type { Document } from 'mongodb';
import { diskFinding } from './disk.ts';
import { clockFinding, type Finding, ok, warning } from './finding.ts';

const CHECK = 'mongodb';

function durability({ hosts = [], passives = [], arbiters = [], msg }: Document): Finding {
  const copies = hosts.length + passives.length;
  if (msg === 'isdbgrid') return ok(CHECK, 'It is sharded. Each write waits for a majority and the journal.');
  if (copies >= 3) return ok(CHECK, `Each write waits for the journals of a majority of ${copies} members.`);
  const remedy = 'Run a replica set of three members that hold data, or take frequent backups.';
  if (arbiters.length > 0) return warning(CHECK, 'With an arbiter, writes stall while one member is down.', remedy);
  const shape = `Its replica set has only ${copies} of three members`;
  return warning(CHECK, `${shape}: writes survive a power cut, but Sojourn stops when one machine does.`, remedy);
}

export async function checkMongodb(url: string, clock: Clock): Promise<Finding[]> {
  const { client, database } = await connectMongo(url);
  try {
    const askedAt = clock.now();
    const hello = await client.db('admin').command({ hello: 1 });
    const findings = [
      durability(hello),
      clockFinding('MongoDB', hello.localTime.getTime(), { from: askedAt, to: clock.now() }),
    ];
    const { fsTotalSize, fsUsedSize } = await client.db(database).command({ dbStats: 1 });
    if (fsTotalSize > 0) findings.push(diskFinding('MongoDB’s disk', fsTotalSize - fsUsedSize));
    if (!client.options.credentials) {
      const remedy = 'Turn on authorization, and put the user and password in SOJOURN_MONGODB_URL.';
      findings.push(warning(CHECK, 'Anyone who reaches it can read every position.', remedy));
    }
    return findings;
  } finally {
    await client.close();
  }
}
