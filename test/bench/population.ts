import { ONLY, users } from '@sojourn/accounts/users/tables';
import { createUser } from '@sojourn/accounts/users/users';
import { HOUR } from '@sojourn/core/time/time';
import { checkInOf } from '@sojourn/delivery/destinations/audience';
import { openSecrets, sealSecrets } from '@sojourn/delivery/destinations/connection';
import { createDestination } from '@sojourn/delivery/destinations/destinations';
import { newDelivery } from '@sojourn/delivery/enqueue';
import { deliveryKey } from '@sojourn/delivery/keys';
import { deliveries, destinations } from '@sojourn/delivery/tables';
import { visits } from '@sojourn/journal/tables';
import { newVisitRecord } from '@sojourn/journal/visits';
import { places } from '@sojourn/places/tables';
import { chunksOf } from '@sojourn/runtime/collections';
import { newId } from '@sojourn/runtime/tokens';
import { partitionOf } from '@sojourn/tracking/partitions';
import { tracks } from '@sojourn/tracking/tables';
import { Life } from './lives.ts';

const PLACES_A_WRITE = 20_000;
/** Users share this many different days, as living a day for each of a million would take hours. */
const LIVES = 1000;

const VICINITY_LASTS_MS = 3 * HOUR;
/** Written first, because rows that have grown and shrunk for a day have room on their pages. New ones are packed tight. */
const LARGEST_TRACK = { partition: 0, tail: [], room: ' '.repeat(1900) };

const row = (owner, id, value) => ({ owner, id, expect: 'any', value });

/** Users written straight to the store, each with places and a webhook. */
export class Population {
  static async create(platform, { count, placeCount, webhookUrl }) {
    const { store } = platform;
    const user = await createUser(platform, { email: 'user@example.org' });
    const { destination } = await createDestination(platform, user, { kind: 'webhook', settings: { url: webhookUrl } });
    const secrets = openSecrets(platform, user.id, destination);
    const lives = Array.from({ length: LIVES }, (_, seed) => new Life(seed, placeCount));
    // Written in order of id, which is quick. They report in the order of `people`, which has nothing to do with that.
    const people = Array.from({ length: count }, (_, n) => ({
      id: newId(),
      destinationId: newId(),
      life: lives[n % LIVES],
    }));
    const byId = people.toSorted((a, b) => (a.id < b.id ? -1 : 1));
    for (const some of chunksOf(byId, Math.ceil(PLACES_A_WRITE / placeCount))) {
      const webhookOf = ({ id, destinationId }) => {
        const sealed = sealSecrets(platform, id, destinationId, secrets);
        return row(id, destinationId, { ...destination, id: destinationId, sealed });
      };
      const [versions] = await Promise.all([
        store.write(
          users,
          some.map(({ id }) => row(id, ONLY, { ...user, id, email: `${id}@example.org` })),
        ),
        store.write(
          places,
          some.flatMap(({ id, life }) => life.places.map((place) => row(id, place.id, place))),
        ),
        store.write(destinations, some.map(webhookOf)),
      ]);
      for (const [n, person] of some.entries()) person.userVersion = versions[n];
    }
    return Object.assign(new Population(), { platform, user, destination, lives, people, byId });
  }

  /** Gives everyone the track of a day that ends at `startAt`, and the delivered visits that end within `minutes`. */
  async startAt(startAt, minutes) {
    const { store, queue } = this.platform;
    const days = new Map(this.lives.map((life) => [life, life.livedUntil(startAt, this.user)]));
    for (const some of chunksOf(this.byId, 2000)) {
      const trackOf = ({ id, life, userVersion }) => {
        const { track, vicinity } = days.get(life);
        const until = startAt + Math.round(life.random() * VICINITY_LASTS_MS);
        const partition = partitionOf(id, queue.partitions);
        return { ...track, partition, vicinity: vicinity && { ...vicinity, userVersion, until } };
      };
      await store.write(
        tracks,
        some.map(({ id }) => row(id, ONLY, LARGEST_TRACK)),
      );
      const leaving = some.filter(({ life }) => life.leavesBy(minutes));
      await Promise.all([
        store.write(
          tracks,
          some.map((person) => row(person.id, ONLY, trackOf(person))),
        ),
        ...leaving.map((person) => this.#addDeliveredVisit(person, days.get(person.life))),
      ]);
    }
  }

  #addDeliveredVisit({ id, destinationId, life }, { visit, track }) {
    const { platform, user } = this;
    const destination = { ...this.destination, id: destinationId };
    const place = life.places.find((each) => each.id === visit.placeId);
    const record = { ...newVisitRecord(id, visit, place, visit.decidedAt), number: track.lastNumber };
    const key = deliveryKey(id, record.id, 'arrival', destination.id);
    const post = { event: 'arrival', createdAt: visit.decidedAt, text: '', checkIn: checkInOf(user, record) };
    const delivery = { ...newDelivery(key, destination, post), state: 'sent', dueAt: null, receipt: {} };
    return Promise.all([
      platform.store.put(visits, id, record.id, record),
      platform.store.put(deliveries, id, key, delivery),
    ]);
  }
}
