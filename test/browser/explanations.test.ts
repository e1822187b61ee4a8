import { DAY, HOUR } from '@sojourn/core/time';
import { expect, test } from 'vitest';
import { iso } from '../support/person.ts';
import { east, outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { atEachSize, describeDashboard, LAPTOP, PHONE } from './support/dashboard.ts';
import { phoneOf } from './support/walks.ts';

const YESTERDAY_NOON = Math.floor(Date.now() / DAY) * DAY - 12 * HOUR;
const dayOf = (time) => iso(time).slice(0, 10);
const stayAt = (metres, endAt) =>
  outing(
    [
      [8, metres],
      [7, 1000, 10],
    ],
    endAt,
  );

describeDashboard('Why-not, near misses and back-tests', (dashboard) => {
  /** These tests read words, so they spare the processor the map. */
  async function atCafe(size, fields) {
    const tab = await dashboard.openSignedIn(size);
    await tab.page.addInitScript(() => Object.assign(HTMLCanvasElement.prototype, { getContext: () => null }));
    const place = await tab.user.post('places', { name: 'Cafe', ...east(0), timeZone: 'UTC', ...fields });
    const { walk } = await phoneOf(dashboard, tab);
    const awaitList = (path, count) =>
      until(`${count} of ${path}`, () => tab.user.get(path).then(({ items }) => items.length === count && items));
    const askAbout = (time) => tab.page.goto(`/near-misses/why-not?place=${place.id}&day=${dayOf(time)}`);
    return { tab, place, walk, awaitList, askAbout, story: tab.page.getByRole('list', { name: 'What happened' }) };
  }

  test('why-not says that a dwell is still counting, and for how long', async () => {
    const { tab, walk, askAbout, story } = await atCafe(PHONE, { dwell: 1800 });
    const fixes = outing([[6, 0]]);
    await walk(fixes);
    await askAbout(fixes.at(-1).time);
    await tab.sees(/still counting: 2\d min left of the 30 min needed/);
    expect(await story.innerText()).not.toMatch(/passing by|would have matched|device/);
    expect(await tab.page.getByRole('button', { name: /dwell/ }).count()).toBe(0);
  });

  test('why-not names the cooldown of a check-in by hand', async () => {
    const { tab, place, walk, askAbout, story } = await atCafe(LAPTOP, { cooldown: 48 * 3600 });
    await tab.user.post('checkins', { placeId: place.id, arrivedAt: iso(YESTERDAY_NOON - DAY) });
    await walk(stayAt(0, YESTERDAY_NOON));
    await askAbout(YESTERDAY_NOON);
    await tab.sees('within the cooldown of 48 h');
    expect(await story.innerText()).not.toContain('afterwards');
  });

  test('a near miss is settled once its place is moved onto the stay', async () => {
    const { tab, place, walk, awaitList } = await atCafe(LAPTOP);
    await walk(stayAt(110, YESTERDAY_NOON));
    await awaitList('near-misses', 1);
    await tab.user.patch(`places/${place.id}`, east(110));
    await tab.page.goto('/near-misses');
    await tab.sees(/^Fixed$/);
    expect(await tab.page.getByText(/Widen|a radius of/).count()).toBe(0);
  });

  atEachSize((size) => {
    test('a near miss with two causes names both, and its change catches the stay', async () => {
      const hours = [{ days: ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'], from: '15:00', to: '18:00' }];
      const { tab, place, walk, awaitList } = await atCafe(size, { hours });
      await walk(stayAt(110, YESTERDAY_NOON));
      await awaitList('near-misses', 1);
      await tab.page.goto('/near-misses');
      await tab.sees(/3\d m outside\. Also arrived on \w+ 11:46, outside this place's hours/);
      await tab.check('two-causes');
      await tab.page.getByRole('button', { name: /^Widen to 1\d\d m and add those hours$/ }).click();
      await tab.sees(/^Fixed$/);
      const { wouldHave } = await tab.user.post('back-tests', { placeId: place.id, place: {} });
      expect(wouldHave.checkins).toBe(1);
    });

    test('a back-test tells what happened from what would have', async () => {
      const { tab, place, walk, awaitList } = await atCafe(size);
      await walk([0, 0, 110].flatMap((metres, n) => stayAt(metres, YESTERDAY_NOON + 2 * n * HOUR)));
      const [undone] = await awaitList('checkins', 2);
      await tab.user.delete(`checkins/${undone.id}`);
      await tab.page.goto(`/places/${place.id}`);
      await tab.sees('1 check-in recorded. These settings would have made 1 check-in.');
      await tab.page.getByRole('textbox', { name: /Radius/ }).fill('150');
      await tab.sees('1 check-in recorded. These settings would have made 2 check-ins.');
      await tab.page.getByText('1 gained').click();
      await tab.check('back-test');
      await tab.page.getByText('Log only').click();
      await tab.sees('would have made 2 logged visits.');
    });
  });
});
