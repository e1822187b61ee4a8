import { users } from '@sojourn/accounts';
import { decide, initialState, makeRules, placeById } from '@sojourn/core/detection';
import { HOUR, MINUTE } from '@sojourn/core/time';
import { createDestination, destinations, sealSecrets } from '@sojourn/delivery';
import { devices, usernameOf } from '@sojourn/devices';
import { newVisitRecord, visits } from '@sojourn/journal';
import { places } from '@sojourn/places';
import { chunksOf } from '@sojourn/runtime/collections';
import { hashSecret, newId, newSecret } from '@sojourn/runtime/tokens';
import { addToRuns, newTrack, partitionOf, tracks } from '@sojourn/tracking';
import pLimit from 'p-limit';
import { Life } from './lives.ts';
import { addUser } from './phones.ts';

const PLACES_EACH = 5;
/** Users share this many different days. */
const LIVES = 10_000;
/** Longer than a journey, so that everyone's visit or journey is under way. */
const MINUTES_LIVED = 40;
const USERS_A_TRANSACTION = 200;
const DEVICE = 'the-phone';

/** What the decision has made of a life's minutes before `startAt`. */
function pastOf(life, startAt, historyDays) {
  const rules = makeRules(life.places, [], historyDays);
  const past = { life, state: initialState(), tail: [], visit: undefined, wakeAt: null };
  for (let minute = -MINUTES_LIVED; minute < 0; minute++) {
    const time = startAt + minute * MINUTE;
    const fix = { ...life.fixAt(minute), time, received: time, device: DEVICE };
    const { state, decisions, wakeAt } = decide(past.state, rules, { kind: 'fix', fix });
    Object.assign(past, { state, wakeAt });
    // A tail holds up to 24 fixes before it moves to chunks.
    if (minute >= -(life.phase % 24)) addToRuns(past.tail, fix);
    const arrival = decisions.find(({ kind }) => kind === 'arrival');
    if (arrival) past.visit = [arrival.visit, placeById(rules, arrival.visit.placeId)];
    if (decisions.some(({ kind }) => kind === 'departure')) past.visit = undefined;
  }
  return past;
}

/**
 * Users with five places, a webhook and a phone, each in the middle of their day. The rows are written directly: through
 * the API it would take an hour, and then nine in ten would check in at once.
 */
export async function addPopulation(platform, count, webhookUrl, startAt = Date.now()) {
  const model = await addUser(platform, []);
  const settings = { url: webhookUrl };
  const { destination, secret } = await createDestination(platform, model, { kind: 'webhook', settings });
  const pasts = Array.from({ length: Math.min(count, LIVES) }, (_, seed) =>
    pastOf(new Life(seed, PLACES_EACH), startAt, model.historyDays),
  );

  async function addOne(store, id, n) {
    const { life, state, tail, visit, wakeAt } = pasts[n % pasts.length];
    const [deviceId, destinationId, password] = [newId(), newId(), newSecret()];
    const own = (value) => JSON.parse(JSON.stringify(value).replaceAll(DEVICE, deviceId));
    const sealed = sealSecrets(platform, id, destinationId, { settings, credentials: { secret } });
    const device = { id: deviceId, name: 'Phone', app: 'owntracks', sendRegions: true, encryptionKey: null };
    const heard = { createdAt: startAt, firstFixAt: startAt, heardAt: startAt - Math.random() * HOUR };
    const track = { ...newTrack(partitionOf(id, platform.queue.partitions)), ...own({ state, tail }) };
    track.logMark = { at: startAt, writer: '' };
    if (wakeAt !== null) track.timer = { wakeAt, setAt: startAt };
    await store.addOwner(id, 'user');
    await store.put(users, id, id, { ...model, id, email: `${id}@example.org` });
    for (const place of life.places) await store.put(places, id, place.id, place);
    await store.put(devices, id, deviceId, { ...device, ...heard, secretHash: hashSecret(password) });
    await store.put(destinations, id, destinationId, { ...destination, id: destinationId, sealed });
    if (visit) {
      const record = { ...newVisitRecord(id, ...visit, startAt), device: deviceId, number: ++track.lastNumber };
      await store.put(visits, id, record.id, record);
    }
    await store.put(tracks, id, id, track);
    return { userId: id, deviceId, life, basic: btoa(`${usernameOf(id, deviceId)}:${password}`) };
  }

  // In order of id, as a database adds rows fastest in the order of its keys.
  const ids = [...Array.from({ length: count }, newId).sort().entries()];
  const phones = await pLimit(3).map(chunksOf(ids, USERS_A_TRANSACTION), (some) =>
    platform.store.transaction((store) => Promise.all(some.map(([n, id]) => addOne(store, id, n)))),
  );
  return { phones: phones.flat().sort((a, b) => (a.basic.slice(-20) < b.basic.slice(-20) ? -1 : 1)), startAt };
}
