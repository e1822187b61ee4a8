import { expect, test } from 'vitest';
import { east, outing } from '../support/phone.ts';
import { atEachSize, describeDashboard, LAPTOP, PHONE } from './support/dashboard.ts';
import { MARKUP } from './support/names.ts';
import { phoneOf } from './support/walks.ts';

const WARNING = 'Older positions will show again';

/** As coming back to the tab does. */
const refetch = ({ page }) => page.evaluate(() => window.dispatchEvent(new Event('visibilitychange')));

const choose = ({ page }, label) => page.getByRole('radiogroup').getByText(label, { exact: true }).click();

async function save(tab) {
  await tab.press('Save place');
  await tab.isAt('Places');
}

describeDashboard('editing places and visits', (dashboard) => {
  /** Drawing the map in software takes longer than all else here. */
  async function openWithoutMap(size) {
    const tab = await dashboard.openSignedIn(size);
    await tab.page.addInitScript(() => Object.assign(HTMLCanvasElement.prototype, { getContext: () => null }));
    return tab;
  }

  test('an editor left open undoes nothing, and opens up no private place unwarned', async () => {
    const tab = await openWithoutMap(LAPTOP);
    const { page, user } = tab;
    const { id } = await user.post('places', { name: 'Home', ...east(0) });
    const feed = await user.post('destinations', { kind: 'icalendar', name: 'Feed' });
    await page.goto(`/places/${id}`);
    await tab.fill({ Name: 'Flat' });
    for (const _ of ['off', 'on']) await page.getByRole('switch', { name: /Feed/ }).press('Space');
    await user.patch(`places/${id}`, { mode: 'private', radius: 120 });
    await user.patch(`destinations/${feed.id}`, { excludedPlaces: [id] });
    await save(tab);
    expect(await user.get(`places/${id}`)).toMatchObject({ name: 'Flat', mode: 'private', radius: 120 });
    expect((await user.get(`destinations/${feed.id}`)).excludedPlaces).toEqual([id]);

    await user.patch(`places/${id}`, { mode: 'auto' });
    await page.goto(`/places/${id}`);
    await choose(tab, 'Ask first');
    await user.patch(`places/${id}`, { mode: 'private' });
    await tab.press('Save place');
    await tab.sees('Flat was changed elsewhere');
    await tab.sees(WARNING);
    expect((await user.get(`places/${id}`)).mode).toBe('private');
    await save(tab);
    expect((await user.get(`places/${id}`)).mode).toBe('ask');
  });

  atEachSize((size) => {
    test('a place made private drops its positions, offers to erase its visits, and warns before it shrinks', async () => {
      const tab = await openWithoutMap(size);
      const { page, user } = tab;
      await (await phoneOf(dashboard, tab)).walk(outing([[2, 0]]));
      const { id } = await user.post('places', { name: 'Home', ...east(0) });
      await user.post('checkins', { placeId: id, arrivedAt: '2026-03-04T09:00:00Z' });
      const nextDots = async () => (await (await page.waitForResponse('**/history/fixes?*')).json()).total;
      expect((await Promise.all([nextDots(), page.goto(`/places/${id}`)]))[0]).toBe(2);
      await choose(tab, 'Private');
      await tab.sees('Earlier check-ins stay on Timeline');
      expect((await Promise.all([nextDots(), save(tab)]))[0]).toBe(0);
      expect((await user.get('visits')).items).toHaveLength(1);

      await page.goto(`/places/${id}`);
      await tab.fill({ Radius: '40' });
      await tab.sees(WARNING);
      await tab.field('Erase 1 visit for good').check();
      await tab.check('private-place');
      await tab.fill({ Radius: '90' });
      await page.getByText(WARNING).waitFor({ state: 'detached' });
      await save(tab);
      expect((await user.get('visits')).items).toEqual([]);
    });
  });

  test('many places are warned of before they are opened up or deleted, and their visits can be erased', async () => {
    const tab = await openWithoutMap(PHONE);
    const { page, user } = tab;
    await user.post('places', { name: 'Home', ...east(0), mode: 'private' });
    const { id } = await user.post('places', { name: 'Clinic', ...east(900) });
    await user.post('checkins', { placeId: id });
    await page.goto('/places');
    await tab.press('Select');
    await page.getByRole('checkbox', { name: /^Select all/ }).check();
    await tab.press('Delete');
    await tab.sees(WARNING);
    await tab.press('Cancel');
    await tab.dialogClosed();

    await tab.press('Change');
    await page.getByLabel('Change what happens on arrival').check();
    await tab.sees(WARNING);
    await choose(tab, 'Private');
    await page.getByText(WARNING).waitFor({ state: 'detached' });
    await tab.field('Erase 1 visit for good').check();
    await page.getByLabel('Change the radius').check();
    await tab.fill({ Radius: '37,5' });
    await tab.sees(WARNING);
    await tab.check('private-places');
    await user.patch(`places/${id}`, { dwell: 60 });
    await tab.press('Change 2 places');
    await tab.dialogClosed();
    expect(await user.get(`places/${id}`)).toMatchObject({ mode: 'private', radius: 37.5, dwell: 60 });
    expect((await user.get('visits')).items).toEqual([]);
  });

  test('numbers are read as typed or refused in their unit, and an outline outlasts being a circle', async () => {
    const tab = await openWithoutMap(PHONE);
    const { page, user } = tab;
    const corners = [east(0, 0), east(200, 0), east(0, 90)].map(({ lat, lon }) => [lon, lat]);
    const { id, polygon } = await user.post('places', { name: 'Park', polygon: [corners] });
    await page.goto(`/places/${id}`);
    await choose(tab, 'Circle');
    await tab.fill({ Radius: '300' });
    await choose(tab, 'Polygon');
    await tab.sees('3 corners');
    await tab.fill({ Dwell: '1,5' });
    await save(tab);
    expect(await user.get(`places/${id}`)).toMatchObject({ polygon, dwell: 90 });

    await page.goto(`/places/${id}`);
    await choose(tab, 'Circle');
    await tab.field('Radius').clear();
    await tab.field('Radius').pressSequentially('37.5');
    await tab.field('Dwell unit').selectOption('days');
    await tab.fill({ Dwell: '8' });
    await tab.sees('Use at most 7 days.');
    await tab.check('number-field');
    await tab.press('Save place');
    await tab.field('Dwell').and(page.locator(':focus:invalid')).waitFor();
    await tab.field('Dwell unit').selectOption('minutes');
    await save(tab);
    expect(await user.get(`places/${id}`)).toMatchObject({ radius: 37.5, dwell: 480 });
  });

  test('a visit abroad is found by its new name, listed under its own day, and corrected from an old form', async () => {
    const tab = await openWithoutMap(PHONE);
    const { page, user } = tab;
    const place = await user.post('places', { name: 'Inn', lat: 35.7, lon: 139.7 });
    // Still 3 March in the browser's zone.
    const times = { arrivedAt: '2026-03-04T06:00:00+09:00', leftAt: '2026-03-04T07:00:00+09:00' };
    const { id } = await user.post('checkins', { placeId: place.id, ...times });
    await user.patch(`places/${place.id}`, { name: MARKUP });
    await page.goto(`/timeline?search=onerror&visit=${id}`);
    await tab.sees(`Now called ${MARKUP}`);
    await page.getByRole('link', { name: 'Show that day' }).click();
    await tab.sees('Wednesday · 1 visit');
    await tab.check('renamed-visit');
    await tab.press('The day before');
    await tab.sees('Tuesday · 0 visits');
    await page.goto('/timeline?day=2026-03-06');
    await tab.press('Go back to 4 Mar 2026');

    await page.getByRole('button', { name: /^Inn/ }).click();
    await tab.press('Correct');
    // Typed in and put back, so that the input no longer follows the visit.
    await tab.fill({ Arrived: '2026-03-04T05:00', Left: '2026-03-04T07:30' });
    await tab.fill({ Left: '2026-03-04T07:00' });
    await user.patch(`checkins/${id}`, { leftAt: '2026-03-04T08:00:00+09:00' });
    await refetch(tab);
    await tab.sees('· 2 h');
    await tab.press('Save');
    await tab.dialogClosed();
    expect((await user.get(`checkins/${id}`)).duration).toBe(3 * 3600);
  });

  test('a download says why it failed, and otherwise has its name', async () => {
    const tab = await openWithoutMap(LAPTOP);
    const { page } = tab;
    async function exportAll() {
      await tab.press('Export');
      await page.getByRole('menuitem', { name: 'Everything as CSV' }).click();
    }
    for (const [path, start] of [
      ['/account/data', () => tab.press('Download')],
      ['/timeline', exportAll],
    ]) {
      await page.goto(path);
      await page.route(/\/api\/v1\/\w+\/export/, (route) =>
        route.fulfill({ status: 503, json: { message: 'The store is down.' } }),
      );
      tab.expectRefusal(503);
      await start();
      await tab.sees('Nothing was downloaded. The store is down.');
      await page.unrouteAll();
    }
    const [download] = await Promise.all([page.waitForEvent('download'), exportAll()]);
    expect(download.suggestedFilename()).toBe('sojourn-visits.csv');
  });
});
