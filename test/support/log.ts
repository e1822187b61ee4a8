import { getTrack, openRecord } from '@sojourn/tracking';

/** The user's records in the replay log that the key in their track opens. */
export async function readableLog({ store, queue }, userId) {
  const logKey = (await getTrack(store, userId))?.logKey ?? '';
  const records = [];
  for await (const entries of queue.log.read({})) {
    const own = entries.flatMap(({ body }) => JSON.parse(body)).filter(([id]) => id === userId);
    records.push(...own.map((sealed) => openRecord(logKey, sealed)).filter(Boolean));
  }
  return records;
}
