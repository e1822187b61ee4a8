import { expect, it } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { useWorld } from './world.ts';

describeWith(['ntfy'], 'ntfy', () => {
  const world = useWorld({ kinds: ['ntfy'], people: 4, injectors: 1 });

  async function someone(settings) {
    const person = await world.person();
    const topic = await person.connect('ntfy', settings);
    const change = (changes) => person.patch(`destinations/${topic.destinationId}`, { settings: changes });
    return { person, topic, change, arrive: async () => person.settled(await person.arrive(), topic) };
  }

  it.concurrent('refuses a topic that is called private while anyone can read it', async () => {
    const { topic, arrive } = await someone();
    await topic.allow('*', 'read-only');
    expect((await arrive()).reason).toMatch(/Anyone can read/);
    expect(topic.writes).toBe(0);
  });

  it.concurrent('signs in with a password, and keeps the longest message from turning into an attachment', async () => {
    const { topic, change, arrive } = await someone({ template: `${'😀'.repeat(994)}{{ place }}` });
    await change({ token: null, ...topic.login });
    expect((await arrive()).state).toBe('sent');
    expect(topic.posts[0].message).toBe(`${'😀'.repeat(994)}Corne…`);
  });

  it.concurrent('says that a deleted notification stays in the cache', async () => {
    const { person, topic, arrive } = await someone();
    const { id, checkinId } = await arrive();
    await person.post(`deliveries/${id}/undo`);
    expect(await person.settled({ id: checkinId }, topic)).toMatchObject({
      state: 'undone',
      reason: expect.stringContaining('cache'),
    });
    expect([topic.posts, await topic.cached()]).toEqual([[], expect.stringContaining('Corner Cafe')]);
  });

  it.concurrent('deletes a notification in doubt with a token that may not read', async () => {
    const { person, topic, arrive } = await someone();
    await topic.allow(topic.id, 'write-only');
    topic.fault = 'error-after';
    const { id, checkinId, state } = await arrive();
    expect([state, topic.posts.length]).toEqual(['unknown', 1]);
    await person.post(`deliveries/${id}/undo`);
    expect([(await person.settled({ id: checkinId }, topic)).state, topic.posts]).toEqual(['undone', []]);
  });
});
