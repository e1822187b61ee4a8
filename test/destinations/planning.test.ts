import { MINUTE } from '@sojourn/core/time';
import { destinations } from '@sojourn/delivery';
import { visits } from '@sojourn/journal';
import { beforeAll, describe, expect, it } from 'vitest';
import { outing, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { useWorld } from './world.ts';

/** Eight minutes at the place, and eight elsewhere. */
const VISIT = [
  [8, 0],
  [8, 1000],
];

describe('planning deliveries', () => {
  const world = useWorld({ kinds: ['webhook', 'google-calendar'], people: 2, injectors: 1 });
  let collector = null;
  beforeAll(async () => {
    collector = await world.sojourn.serve('collector');
  });

  async function processUntil(what, probe) {
    const processor = await world.sojourn.serve('processor');
    await until(what, probe);
    await processor.stop();
  }

  it('goes on for other destinations and later check-ins where one always fails, and tells the user', async () => {
    const person = await world.person({ cooldown: 0 });
    const broken = await person.connect('webhook', { name: 'Broken', sendsNotices: true });
    const hook = await person.connect('webhook', { sendsNotices: true });
    // Nothing can be planned for a kind that does not exist, be it a check-in or the notice of that.
    await world.platform.store.update(destinations, person.id, broken.destinationId, (found) => ({
      ...found,
      kind: 'no-such-kind',
    }));
    const posted = (type) => hook.posts.filter((post) => post.type === type).map(({ data }) => data);
    const phone = await pairPhone(person, collector.url);
    for (const number of [1, 2]) {
      await phone.reportAll(outing(VISIT, Date.now() - (3 - number) * 16 * MINUTE));
      await processUntil('the check-in', () => posted('checkin.created').length === number);
    }
    const library = await person.addPlace({ name: 'Library' });
    await person.post('checkins', { placeId: library.id });
    await until('the check-in by hand', () => posted('checkin.created').length === 3);

    expect((await person.get('checkins')).items.map(({ number }) => number)).toEqual([3, 2, 1]);
    const notice = { kind: 'delivery-failed', destinationId: broken.destinationId };
    expect((await person.get('notices')).items[0]).toMatchObject(notice);
    await until('the channel', () => hook.posts.some(({ data }) => data.text?.includes('"Broken"')));
    expect(broken.writes).toBe(0);
  });

  it('counts each visit once where several share a commit', async () => {
    const person = await world.person({ cooldown: 0 });
    await person.connect('google-calendar', { template: 'Visit {{ visits }}' });
    const phone = await pairPhone(person, collector.url);
    const fixes = outing([...VISIT, ...VISIT, ...VISIT, ...VISIT]);
    const texts = async (event) =>
      (await person.get('deliveries')).items.flatMap((one) => (one.event === event ? [one.text] : [])).toSorted();
    // The first visit is stored while open, so the second commit both changes that one and adds three.
    await phone.reportAll(fixes.slice(0, 8));
    await processUntil('the first arrival', async () => (await texts('arrival')).length === 1);
    await phone.reportAll(fixes.slice(8));
    await processUntil('every departure', async () => (await texts('departure')).length === 4);

    const recordedAt = (await world.platform.store.all(visits, person.id)).map((visit) => visit.recordedAt);
    expect(new Set(recordedAt).size).toBeLessThan(4);
    const counted = ['Visit 1', 'Visit 2', 'Visit 3', 'Visit 4'];
    expect([await texts('arrival'), await texts('departure')]).toEqual([counted, counted]);
  });
});
