import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { east } from '../support/phone.ts';
import { describeDashboard, LAPTOP, PHONE } from './support/dashboard.ts';
import { MARKUP } from './support/names.ts';

const MARCH = 'from=2025-03-01&to=2025-03-31';
const LISBON = { lat: 38.7139, lon: -9.1394 };

const withoutMap = ({ page }) =>
  page.addInitScript(() => Object.assign(HTMLCanvasElement.prototype, { getContext: () => null }));
const link = ({ page }, name) => page.getByRole('link', { name });
const queryOf = ({ page }) => Object.fromEntries(new URL(page.url()).searchParams);

/** The table's rows as they are shown, with a bar between their cells. */
async function rowsOf({ page }) {
  const rows = await page.getByRole('table', { name: 'Hours' }).locator('tbody tr').allInnerTexts();
  return rows.map((row) =>
    row
      .trim()
      .replace(/\s*\t\s*/g, '|')
      .replace(/\s+/g, ' '),
  );
}

describeDashboard('where the time went', (dashboard) => {
  /** Three days at a client's in March 2025, with an hour next door, and two nights in Lisbon. */
  async function openWithVisits(size) {
    const tab = await dashboard.openSignedIn(size);
    const add = (place) => tab.user.post('places', place);
    const office = await add({ name: 'Office', ...east(0), timeZone: 'Europe/Berlin', tags: ['Client'] });
    const annex = await add({ name: MARKUP, ...east(900), timeZone: 'Europe/Berlin', tags: ['Client'] });
    const hotel = await add({ name: 'Hotel', ...LISBON });
    for (const [{ id }, from, to, note] of [
      [office, '03T09:00+01', '03T17:00+01', 'Workshop'],
      [office, '04T09:00+01', '04T16:08+01'],
      [annex, '04T17:00+01', '04T18:00+01'],
      [office, '10T09:00+01', '10T17:00+01'],
      [hotel, '14T20:00+00', '16T08:00+00'],
    ]) {
      const [arrivedAt, leftAt] = [from, to].map((time) => `2025-03-${time.replace('+', ':00+')}:00`);
      await tab.user.post('checkins', { placeId: id, arrivedAt, leftAt, note });
    }
    return Object.assign(tab, { office });
  }

  test('a place opens on what its visits add up to, and its editor is one tap further', async () => {
    const tab = await openWithVisits(PHONE);
    const { page } = tab;
    await withoutMap(tab);
    await page.goto('/places');
    await link(tab, /^Office/).click();
    await tab.isAt('Office');
    await tab.sees('Mostly Monday 09:00–17:00.');
    expect(await page.getByRole('definition').getByRole('link').allTextContents()).toEqual([
      '23 h 8 min',
      '8 h',
      '3 Mar 2025',
      '10 Mar 2025',
    ]);
    const shades = await page
      .locator('[data-shade]')
      .evaluateAll((cells) => cells.map((cell) => getComputedStyle(cell).backgroundColor));
    expect(new Set(shades).size).toBe(5);
    await tab.check('place-page');
    await tab.press('Edit');
    await tab.fill({ Name: 'Works' });
    await tab.press('Save place');
    await tab.isAt('Works');
    // The toast stays while the mouse is over it, and covers the list.
    await tab.press('Close');

    await link(tab, /Workshop/).click();
    await tab.isAt('Timeline');
    await link(tab, 'All visits here').click();
    await tab.press('Edit');
    await tab.press('Delete');
    await tab.press('Delete place');
    await tab.isAt('Places');
    await page.goto(`/places/${tab.office.id}/visits`);
    await tab.sees('Deleted, but its visits are kept');
  });

  test('a venue has a page too, and empty pages say what would fill them', async () => {
    const tab = await dashboard.openSignedIn(LAPTOP);
    const { page, user } = tab;
    await withoutMap(tab);
    await page.goto('/statistics');
    await link(tab, 'Show all time').click();
    await tab.sees('No visits or stays yet');
    await link(tab, 'Timesheet').click();
    await tab.sees('No hours to show');
    const home = await user.post('places', { name: 'Home', ...east(5000), mode: 'private' });
    await page.goto(`/places/${home.id}/visits`);
    await tab.sees('A private place records none.');

    const { place } = await user.post('checkins', { venue: { name: 'Kiosk' }, ...east(0) });
    await page.goto(`/places/${place.id}/visits`);
    await tab.press('Edit');
    await tab.fill({ Name: 'Corner Kiosk', Category: 'newsagent' });
    await tab.press('Save');
    await tab.isAt('Corner Kiosk');
    await tab.sees(/^Newsagent/);
  });

  test('statistics add up a range, and each figure leads to its visits, by keyboard too', async () => {
    const tab = await openWithVisits(PHONE);
    const { page } = tab;
    await page.goto('/statistics?from=2025-01-01&to=2025-12-31');
    await link(tab, '60 h 8 min').waitFor();
    await link(tab, /^Lisbon 2 nights Portugal/).waitFor();
    await link(tab, `${MARKUP} 1 h`).waitFor();
    await tab.check('statistics');

    await withoutMap(tab);
    await page.reload();
    await link(tab, /^March$/).click();
    await tab.sees('March 2025');
    await link(tab, /^Saturday,? 1 March 2025: no visits/).focus();
    for (const key of ['ArrowDown', 'ArrowRight', 'ArrowRight']) await page.keyboard.press(key);
    expect(await page.locator(':focus').getAttribute('aria-label')).toMatch(
      /10 March 2025: 1 visit, 8 h, none estimated/,
    );
    await page.keyboard.press('Enter');
    await tab.sees('Monday · 1 visit');

    await page.goBack();
    await page.getByRole('radiogroup').getByText('Tag').click();
    await link(tab, /^Client 24 h 8 min/).click();
    await tab.isAt('Timeline');
    const found = page.getByRole('main').getByRole('listitem');
    await found.first().waitFor();
    expect(await found.count()).toBe(4);

    await page.goBack();
    await link(tab, 'Timesheet').click();
    await tab.field('Range').selectOption('Dates');
    await tab.fill({ 'Last day': '2025-02-04' });
    await tab.sees('This is before the first day.');
    await tab.fill({ 'Last day': '2025-03-04' });
    await page.getByRole('row', { name: /^Total 16:08/ }).waitFor();
    await tab.check('timesheet');
  });

  test('a timesheet keeps its choices in the address, prints alone, and downloads', async () => {
    const tab = await openWithVisits(LAPTOP);
    const { page } = tab;
    await page.goto(`/statistics/timesheet?${MARCH}`);
    await tab.field('Only').click();
    await page.getByRole('option', { name: 'Client' }).click();
    await tab.field('Round to').selectOption('15 minutes');
    await page.getByLabel('Include the visits’ notes').check();
    expect(queryOf(tab)).toEqual({ from: '2025-03-01', to: '2025-03-31', tag: 'Client', round: '15', notes: 'true' });
    await page.reload();
    await tab.sees('Workshop');
    expect((await rowsOf(tab)).map((row) => row.replace(',', ''))).toEqual([
      'Mon 3 Mar|Office Workshop|8:00|8.00|–',
      'Tue 4 Mar|Office|7:15|7.25|–',
      `${MARKUP}|1:00|1.00|–`,
      'Together|8:15|8.25|–',
      'Mon 10 Mar|Office|8:00|8.00|–',
      'Office|23:15|23.25|–',
      `${MARKUP}|1:00|1.00|–`,
      'Total|24:15|24.25|–',
    ]);
    await tab.check('timesheet');

    await tab.field('Hours per').selectOption('Week');
    await tab.field('A row for each').selectOption('Tag');
    await link(tab, 'Client').first().waitFor();
    const [download] = await Promise.all([page.waitForEvent('download'), tab.press('CSV')]);
    expect(readFileSync(await download.path(), 'utf8')).toMatch(/Client.*16\.25.*Workshop/);

    await page.emulateMedia({ media: 'print', colorScheme: 'dark' });
    await page.locator('html[data-mantine-color-scheme=dark]').waitFor();
    expect(await page.locator('nav, button, input, select').filter({ visible: true }).count()).toBe(0);
    expect(await page.getByRole('table').evaluate((table) => getComputedStyle(table).color)).toBe('rgb(0, 0, 0)');
  });
});
