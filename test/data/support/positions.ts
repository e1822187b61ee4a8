import { EVERYONE } from '@sojourn/store';
import { openRecord, tracks } from '@sojourn/tracking';
import { fixesOf } from '../../../packages/tracking/src/history/fix-runs.ts';

/** About 200 m, which takes in the averages and outlines that detection makes of a position. */
const NEAR_DEGREES = 0.002;

/** The numbers in a value, at any depth, also within JSON text and the compact runs of history. */
function numbersIn(value) {
  if (typeof value === 'number') return [value];
  if (typeof value === 'string')
    return /^[[{]/.test(value) ? value.split('\n').flatMap((line) => numbersIn(JSON.parse(line))) : [];
  const isRun = Array.isArray(value) && typeof value[5] === 'string' && value[5].endsWith(';');
  if (isRun) return [value[3] / 1e7, ...numbersIn(fixesOf(value))];
  return Object.values(value ?? {}).flatMap(numbersIn);
}

export async function readTables({ database }) {
  const tables = {};
  for (const table of database.tables) {
    tables[table.name] = await database.list(table, EVERYONE);
  }
  return tables;
}

/** Takes every queued input, and gives them to `work` with their consumer. What it does not ack stays queued. */
export async function withQueued({ queue }, work) {
  const { messages: count } = await queue.backlog('inputs');
  if (count === 0) return work([]);
  const consumer = await queue.consumePartitions();
  try {
    await consumer.assign(Array.from({ length: queue.partitions }, (_, partition) => partition));
    const messages = [];
    while (messages.length < count) messages.push(...(await consumer.take(count, new AbortController().signal)));
    return await work(messages, consumer);
  } finally {
    await consumer.close();
  }
}

/** Every record that any key in the store opens. */
async function readLog({ queue, store }) {
  const keys = (await store.list(tracks, EVERYONE)).flatMap(({ value }) => value.logKey ?? []);
  const records = [];
  for await (const messages of queue.log.read({})) records.push(...messages.flatMap(({ body }) => JSON.parse(body)));
  return [records, ...keys.map((key) => records.map((record) => openRecord(key, record)))];
}

/** Decodes all that an installation holds. Gives a function that says where a latitude can be read: in which tables, `queue` or `log`. */
export async function decodeInstallation(platform) {
  const parts = {
    ...(await readTables(platform)),
    queue: await withQueued(platform, (messages) => messages.map(({ body }) => body)),
    log: await readLog(platform),
  };
  const numbers = Object.entries(parts).map(([name, value]) => [name, numbersIn(value)]);
  return ({ lat }) =>
    numbers
      .flatMap(([name, all]) => (all.some((number) => Math.abs(number - lat) < NEAR_DEGREES) ? [name] : []))
      .sort();
}
