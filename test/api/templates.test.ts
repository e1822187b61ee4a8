import { withPlatform } from '@sojourn/operations';
import { expect, test } from 'vitest';
import { useSojourn } from '../support/person.ts';
import { outing } from '../support/phone.ts';
import { storeRawPlace } from '../support/raw-place.ts';
import { until } from '../support/wait.ts';

const shared = useSojourn();
const COSTLY = `{%assign a=(1..2)%}${'{%assign a=a|push:a%}'.repeat(40)}{%if a==a%}y{%endif%}`;

test('a costly template is refused in previews, and when it is saved', async () => {
  const user = await shared.person({});
  const replies = await Promise.all([
    ...Array.from({ length: 20 }, () => user.request('POST', 'message-preview', { template: COSTLY })),
    user.request('PATCH', `places/${user.places[0].id}`, { message: COSTLY }),
    user.request('POST', 'destinations', { kind: 'webhook', url: shared.receiver.url, template: COSTLY }),
  ]);
  for (const { status, body } of replies)
    expect([status, body.message]).toEqual([400, expect.stringMatching(/costly/)]);
});

test('a check-in whose stored template is too costly goes out with the default message', async () => {
  const user = await shared.person({});
  await user.post('destinations', {
    kind: 'ntfy',
    server: shared.receiver.url,
    topic: 'arrivals',
    optedInPlaces: [user.places[0].id],
  });
  const stored = { ...user.places[0], message: COSTLY };
  await withPlatform(shared.sojourn.env, ({ store }) => storeRawPlace(store, user.id, stored));
  await user.walk(outing([[8, 0]]));
  const posted = () => shared.receiver.requests.find(({ event }) => event.topic === 'arrivals');
  expect((await until('the post', posted)).event.message).toMatch(/at Cafe/);
});
