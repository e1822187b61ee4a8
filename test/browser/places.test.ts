import { metresOutside } from '@sojourn/core/geo';
import { expect, test } from 'vitest';
import { east, outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { atEachSize, describeDashboard, LAPTOP, PHONE } from './support/dashboard.ts';
import { FORMULA, MARKUP } from './support/names.ts';
import { phoneOf } from './support/walks.ts';

const HOUR_MS = 3_600_000;

const placesOf = async ({ user }) => (await user.get('places')).items;

async function find({ page }, text) {
  await page.getByLabel('Find a place').fill(text);
  await page.keyboard.press('Enter');
}

function withoutWebGl(page) {
  return page.addInitScript(() => Object.assign(HTMLCanvasElement.prototype, { getContext: () => null }));
}

async function save(tab) {
  await tab.press('Save place');
  await tab.isAt('Places');
}

/** Prints what each of some keys costs the page's thread, in processor time. */
async function costMeter(page) {
  const devTools = await page.context().newCDPSession(page);
  await devTools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const busySeconds = async () =>
    (await devTools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value;
  /** So that a measure holds all that its keys set off, and nothing from before. */
  async function busySecondsAtRest() {
    const before = await busySeconds();
    await page.waitForTimeout(600);
    const after = await busySeconds();
    return after - before < 0.01 ? after : busySecondsAtRest();
  }
  return async (what, keys) => {
    const before = await busySecondsAtRest();
    for (const key of keys) {
      await page.keyboard.press(key);
      await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    }
    const milliseconds = (1000 * ((await busySecondsAtRest()) - before)) / keys.length;
    process.stderr.write(`With 1,000 places, ${what} takes ${milliseconds.toFixed(0)} ms.\n`);
  };
}

describeDashboard('the Places page', (dashboard) => {
  atEachSize((size) => {
    test('adds a circle by search and a polygon by drawing, and their names stay text', async () => {
      const tab = await dashboard.openSignedIn(size, '/places');
      const { page } = tab;
      await tab.sees('No places yet');
      await find(tab, 'library');
      await page.getByRole('option', { name: 'Town Library' }).click();
      expect(dashboard.providers.requests.findLast((url) => url.startsWith('/api'))).toBe('/api?q=library&limit=6');
      await tab.fill({ Name: MARKUP, Dwell: '2', Message: 'Hello {{ name | size }}' });
      await tab.sees(/^Hello \d+$/);
      const edge = await page.getByRole('button', { name: /^Edge/ }).boundingBox();
      await page.mouse.move(edge.x + 12, edge.y + 12);
      await page.mouse.down();
      await page.mouse.move(edge.x + 52, edge.y + 12, { steps: 3 });
      await page.mouse.up();
      await page.getByRole('switch', { name: /certain hours/ }).press('Space');
      await tab.check('place-editor');
      await save(tab);
      const [circle] = await placesOf(tab);
      expect(circle).toMatchObject({ name: MARKUP, lat: 48.5, lon: 9.25, dwell: 120, hours: [{ from: '09:00' }] });
      expect(circle.radius).toBeGreaterThan(85);

      await find(tab, `48°30'36"N 9°15'00"E`);
      await tab.fill({ Name: FORMULA });
      await page.getByText('Polygon', { exact: true }).click();
      await tab.press('Draw');
      await page.locator('canvas[style*="crosshair"]').waitFor();
      for (const [x, y] of [
        [100, 100],
        [250, 100],
        [250, 220],
        [100, 100],
      ])
        await page.locator('canvas').click({ position: { x, y } });
      await tab.sees('3 corners');
      await save(tab);
      const polygon = (await placesOf(tab)).find(({ name }) => name === FORMULA);
      expect(polygon.polygon[0]).toHaveLength(4);
      expect(metresOutside(polygon, { lat: 48.51, lon: 9.25 })).toBeLessThan(300);
      for (const name of [MARKUP, FORMULA]) await page.getByRole('link', { name }).waitFor();
      await tab.check('places');
    });
  });

  test('the editor says where an outline crosses itself, until it is mended', async () => {
    const tab = await dashboard.openSignedIn(PHONE);
    const corners = [east(0, 0), east(200, 0), east(200, 200), east(100, 5), east(0, 200)];
    const { id } = await tab.user.post('places', {
      name: 'Park',
      polygon: [corners.map(({ lat, lon }) => [lon, lat])],
    });
    await tab.page.goto(`/places/${id}`);
    const corner = tab.page.getByRole('button', { name: /^Corner 4/ });
    const warning = tab.page.getByText(/^This outline has sides that cross at latitude 49\.1/);
    tab.expectRefusal(400);
    await corner.press('ArrowDown');
    await warning.scrollIntoViewIfNeeded();
    await tab.check('crossing-outline');
    await corner.press('ArrowUp');
    await warning.waitFor({ state: 'detached' });
  });

  test('the editor previews an unsaved name, and asks before its changes are lost', async () => {
    const tab = await dashboard.openSignedIn(LAPTOP);
    const { page } = tab;
    await withoutWebGl(page);
    await page.goto('/places');
    await find(tab, '48.5, 9.25');
    await tab.sees('No fixes from the last 14 days');
    const name = String.raw`Jo's "100%}" \ bar`;
    await tab.fill({ Name: name, Message: 'At {{ place }}!' });
    await tab.sees(`At ${name}!`);
    const goBack = () => page.evaluate(() => history.back());
    for (const leave of [() => tab.press('Back'), () => tab.goTo('Timeline'), goBack]) {
      await leave();
      await tab.press('Keep editing');
      await tab.dialogClosed();
      expect(await tab.field('Name').inputValue()).toBe(name);
    }
    await goBack();
    await tab.press('Discard');
    await tab.isAt('Places');

    await find(tab, '48.5, 9.25');
    await tab.fill({ Name: 'Bakery' });
    await tab.goTo('Timeline');
    await tab.press('Discard');
    await tab.isAt('Timeline');
    expect(await placesOf(tab)).toEqual([]);
  });

  test('the keyboard alone puts a place on the map and reshapes it, on a style that fails', async () => {
    const tab = await dashboard.openSignedIn(LAPTOP);
    const { page } = tab;
    await page.route('**/light.json', (route) => route.fulfill({ json: { message: 'Over quota' } }));
    await tab.user.post('places', { name: 'Far', ...east(0), radius: 2000 });
    await page.goto('/places');
    await tab.sees('The street map did not load');
    await page.getByRole('button', { name: 'Add a place' }).press('Enter');
    await tab.isAt('New place');
    await page.locator('canvas').press('Enter');
    await page.getByRole('radio', { name: 'Circle' }).press('ArrowRight');
    await page.getByRole('button', { name: /^Corner 2/ }).press('Delete');
    await page.getByRole('button', { name: /^Corner 1/ }).press('ArrowUp');
    await tab.fill({ Name: 'Yard' });
    await page.keyboard.press('Enter');
    await tab.isAt('Places');
    const yard = (await placesOf(tab)).at(-1);
    expect(yard.polygon[0]).toHaveLength(6);
    expect(metresOutside(yard, east(0, 76))).toBeLessThan(0);
  });

  test('without WebGL, the editor back-tests, warns of nights, and opts a place in', async () => {
    const tab = await dashboard.openSignedIn(PHONE);
    const { page, user } = tab;
    await withoutWebGl(page);
    const settings = { kind: 'icalendar', name: 'Shared feed', markedSeenByOthers: true };
    const feed = await user.post('destinations', settings);
    const dayAtHome = [30, 24, 18, 12, 6].flatMap((hours) => outing([[4, 0]], Date.now() - hours * HOUR_MS));
    await (await phoneOf(dashboard, tab)).walk(dayAtHome);
    await page.goto('/places');
    await tab.sees('cannot draw the map');
    await find(tab, `https://www.google.com/maps/place/Home/@${east(0).lat},${east(0).lon},17z`);
    await tab.sees('1 gained');
    await page.getByRole('switch', { name: /Shared feed/ }).press('Space');
    await tab.sees('Others could learn where you sleep');
    await tab.check('place-warning');
    await save(tab);
    await tab.sees('Others see it, and you spend nights here');
    const [home] = await placesOf(tab);
    expect((await user.get(`destinations/${feed.id}`)).optedInPlaces).toEqual([home.id]);
    await page.getByRole('link', { name: 'Home' }).click();
    await tab.press('Edit');
    await page.getByText('Log only').click();
    await tab.sees('1 lost');
  });

  test('suggestions are taken or dismissed, and a place at the current position is checked in to by hand', async () => {
    const { lat, lon } = east(9000);
    const located = { geolocation: { latitude: lat, longitude: lon }, permissions: ['geolocation'] };
    const tab = await dashboard.openSignedIn(PHONE, undefined, located);
    const { page, user } = tab;
    await withoutWebGl(page);
    const errand = [
      [25, 0],
      [3, 500, 8],
      [22, 2000],
      [8, 2500, 8],
    ];
    const errands = [9, 6, 3].flatMap((hours) => outing(errand, Date.now() - hours * HOUR_MS));
    await (await phoneOf(dashboard, tab)).walk(errands);
    const suggested = (count) =>
      until('suggestions', async () => (await user.get('suggestions')).items.length === count);
    await suggested(2);
    await page.goto('/places');
    await page.getByRole('button', { name: 'Make it a place' }).first().click();
    await tab.fill({ Name: 'Bakery' });
    await save(tab);
    await tab.press('Dismiss this suggestion');
    await suggested(0);

    await tab.press('Use my current position');
    await tab.fill({ Name: 'Here' });
    await save(tab);
    await tab.press('Select');
    await page.getByRole('checkbox', { name: /^Select all/ }).check();
    await tab.press('Change');
    await page.getByLabel('Change the dwell').check();
    await tab.check('change-many');
    await tab.press('Cancel');
    await tab.dialogClosed();
    await tab.goTo('Now');
    await tab.press('Check in by hand');
    await tab.field('Place').click();
    await page.getByRole('option', { name: 'Here' }).click();
    await tab.press('Check in');
    await tab.sees('#1');
    expect((await user.get('checkins')).items).toMatchObject([{ origin: 'manual', place: { lat, lon } }]);
  });

  test('imports a thousand places, then changes and deletes many at once', async () => {
    const tab = await dashboard.openSignedIn(LAPTOP, '/places');
    const { page } = tab;
    const rows = Array.from({ length: 1000 }, (_, index) => {
      const { lat, lon } = east((index % 40) * 200, Math.floor(index / 40) * 200);
      return `${index % 2 ? 'Shop' : 'Café'} ${index};${lat};${lon}`.replaceAll('.', ',');
    });
    await tab.press('Import');
    const buffer = Buffer.from(['Name;Latitude;Longitude', ...rows].join('\r\n'));
    await page.locator('input[type=file]').setInputFiles({ name: 'list.csv', mimeType: 'text/csv', buffer });
    await tab.press('Add 1,000 places');
    await tab.dialogClosed();

    const cost = await costMeter(page);
    await page.getByRole('link', { name: 'Café 2 Check in' }).click();
    await tab.press('Edit');
    await page.getByRole('slider', { name: 'Radius in metres' }).focus();
    await cost('a step of the radius', Array(10).fill('ArrowLeft'));
    await tab.press('Cancel');
    await page.getByRole('link', { name: 'Back to the places' }).click();
    await tab.press('Select');
    await page.locator('canvas').focus();
    await cost('a step of panning', Array(4).fill('ArrowRight'));
    await tab.field('Filter by name').focus();
    await cost('a letter of the filter', [...'cafe']);

    await page.getByRole('checkbox', { name: /^Select all/ }).check();
    await tab.press('Change');
    await page.getByLabel('Change the dwell').check();
    await tab.fill({ Dwell: '10' });
    await tab.press('Change 500 places');
    await tab.dialogClosed();
    const kinds = async () => new Set((await placesOf(tab)).map(({ name, dwell }) => `${name.slice(0, 4)} ${dwell}`));
    expect(await kinds()).toEqual(new Set(['Café 600', 'Shop 300']));
    await tab.press('Delete');
    await tab.press('Delete 500 places');
    await tab.sees('Deleted 500 places');
    expect(await kinds()).toEqual(new Set(['Shop 300']));
  }, 120_000);
});
