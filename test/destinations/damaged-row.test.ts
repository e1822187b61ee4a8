import { createUser } from '@sojourn/accounts';
import { addPlaces, checkInByHand } from '@sojourn/checkins';
import { createDestination, deliveries, destinations, notices } from '@sojourn/delivery';
import { withPlatform } from '@sojourn/operations';
import { buildPlace } from '@sojourn/places/build-place';
import { expect, it, onTestFinished } from 'vitest';
import { createEmbedded } from '../support/backends.ts';

// Only SQLite keeps JSON as text, which can fail to decode.
it('delivers to the other destinations where the row of one cannot be decoded, and says so once', async () => {
  const { env, dispose } = await createEmbedded();
  onTestFinished(dispose);
  await withPlatform({ ...env, SOJOURN_LOG_LEVEL: 'silent' }, async (platform) => {
    const { store } = platform;
    const user = await createUser(platform, { email: 'user@example.org' });
    const add = async () => (await createDestination(platform, user, { kind: 'icalendar', settings: {} })).destination;
    const [damaged, sound] = [await add(), await add()];
    const asText = { ...destinations, columns: { ...destinations.columns, venues: 'text' } };
    await store.put(asText, user.id, damaged.id, { ...damaged, venues: '{' });
    const place = buildPlace('cafe', { name: 'Cafe', lat: 52.5, lon: 13.4 });
    await addPlaces(platform, user, [place]);

    await checkInByHand(platform, user, place, {});

    expect(await store.all(deliveries, user.id)).toMatchObject([{ destination: { id: sound.id }, state: 'waiting' }]);
    expect(await store.all(notices, user.id)).toMatchObject([{ kind: 'delivery-failed', destinationId: damaged.id }]);
  });
});
