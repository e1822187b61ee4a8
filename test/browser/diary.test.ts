import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { east, outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startWebhookReceiver } from '../support/webhook-receiver.ts';
import { describeDashboard, LAPTOP, PHONE } from './support/dashboard.ts';
import { MARKUP } from './support/names.ts';
import { phoneOf } from './support/walks.ts';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const MIDNIGHT = Math.floor(Date.now() / DAY_MS - 4) * DAY_MS;
const CREDIT = 'The town survey';
/** The two that compete are of one kind, so that the hour of the day cannot change their order. */
const VENUES = [
  ['Corner Café', 0, 'cafe'],
  [MARKUP, 35, 'cafe'],
  ['Far Bakery', 300, 'bakery'],
];
/** Half an hour at the café, a ride of 3 km, and half an hour where no venue is. */
const ERRAND = [
  [30, 0],
  [9, 300, 5],
  [30, 3000],
  [8, 3300, 5],
];

const iso = (time) => new Date(time).toISOString();
const dayOf = (days) => `/timeline?day=${iso(MIDNIGHT + days * DAY_MS).slice(0, 10)}`;
const locatedAt = ({ lat, lon }, accuracy = 10) => ({ latitude: lat, longitude: lon, accuracy });

describeDashboard('stays elsewhere', (dashboard) => {
  beforeAll(async () => {
    const path = join(dashboard.sojourn.env.SOJOURN_DATA_DIR, 'venues.csv');
    const rows = VENUES.map(([name, metres, category]) => [name, east(metres).lat, east(metres).lon, category]);
    writeFileSync(path, ['name,lat,lon,category', ...rows].join('\n'));
    expect((await dashboard.sojourn.run('venues', 'import', path, '--credit', CREDIT)).code).toBe(0);
  });

  /** Gives the user the errand on that day, around noon. */
  const importErrand = (user, day) => importFixes(user, outing(ERRAND, MIDNIGHT + day * DAY_MS + 12 * HOUR_MS));

  async function importFixes(user, fixes) {
    const rows = fixes.map(({ time, lat, lon, speed }) => [iso(time), lat, lon, 10, speed]);
    const reply = await fetch(`${dashboard.sojourn.url}/api/v1/imports/history`, {
      method: 'POST',
      headers: { authorization: `Bearer ${user.token}` },
      body: ['time,lat,lon,accuracy,speed', ...rows].join('\n'),
    });
    const { id } = await reply.json();
    await until('the import', async () => (await user.get(`imports/${id}`)).status === 'done');
  }

  async function addWebhook(user) {
    const receiver = await startWebhookReceiver();
    onTestFinished(() => receiver.close());
    await user.post('destinations', { kind: 'webhook', name: 'My hook', url: receiver.url, sendsVenues: true });
    return receiver;
  }

  test('a gap in a visit is left out of its time until one tap fills it', async () => {
    const tab = await dashboard.openSignedIn(PHONE, '/timeline');
    const { page, user } = tab;
    await user.post('places', { name: 'Site', ...east(0), radius: 100 });
    const legs = [
      [16, 0],
      [9, 600, 10],
      [61, 0],
    ];
    const fixes = [
      ...outing(legs, MIDNIGHT - 15 * DAY_MS + 12 * HOUR_MS),
      ...outing([[61, 0]], MIDNIGHT + 13 * HOUR_MS),
    ];
    await importFixes(user, fixes);
    await page.goto(dayOf(-15));
    await tab.sees('In the cooldown');
    await tab.sees(/^A gap of 15 d.*, not counted/);
    await tab.check('gap');
    await page.getByRole('button', { name: 'I was here' }).click();
    await tab.sees(/^A gap of 15 d.*, counted as time here/);
    await page.getByRole('button', { name: 'Leave it out' }).click();
    await page.goto(dayOf(-5));
    await tab.sees('No record of this day');
  });

  test('a day reads as a diary, and one tap confirms a stay and offers its name to the others', async () => {
    const tab = await dashboard.openSignedIn(PHONE, '/timeline');
    const { page, user } = tab;
    await tab.sees('No visits or stays yet');
    for (const day of [0, 2]) await importErrand(user, day);
    const receiver = await addWebhook(user);
    await page.goto(dayOf(1));
    await page.getByRole('button', { name: /^Go on to/ }).click();
    await tab.sees(/day · 2 stays · \d\.?\d? km$/);
    const items = page.getByRole('list', { name: 'The day' }).getByRole('listitem');
    await tab.sees('Confirming sends it to My hook');
    expect(await items.allTextContents()).toEqual([
      expect.stringContaining('No record before'),
      expect.stringMatching(/^A(Very likely|Probably|Perhaps) Corner Café.* min.*Cafe/),
      expect.stringMatching(/^A trip of [23](\.\d)? km · \d+ min$/),
      expect.stringMatching(/^BSomewhere in /),
      expect.stringContaining('A trip of'),
      expect.stringContaining('No record after'),
    ]);
    await tab.sees(`Venues: ${CREDIT} · Towns: GeoNames`);
    await tab.check('diary');

    await page.getByRole('button', { name: 'Confirm Corner Café' }).press('Enter');
    await tab.sees('You have 1 other stay there.');
    expect(await page.locator(':focus').textContent()).toMatch(/Corner Café#1/);
    await tab.press('Name it too');
    await tab.sees('Named 1 stay Corner Café.');
    const atCafe = { place: { name: 'Corner Café' } };
    expect((await user.get('visits')).items).toMatchObject([1, null].map((number) => ({ number, ...atCafe })));
    await until('the delivery', () => receiver.accepted().length > 0);
    expect(receiver.accepted()).toMatchObject([{ number: 1, ...atCafe }]);
  });

  test('a stay is named by search or by typing, or deleted, and its visit is changed and made a place', async () => {
    const tab = await dashboard.openSignedIn(LAPTOP);
    const { page, user } = tab;
    for (const day of [0, 1]) await importErrand(user, day);
    await page.goto(dayOf(0));
    await page.getByRole('list', { name: 'The day' }).getByText('Corner Café').click();
    await tab.sees(MARKUP);
    await tab.check('diary-picker');
    await tab.fill({ 'Search nearby venues': 'bakery', Note: MARKUP });
    await tab.field('Search nearby venues').press('Enter');
    await page.getByRole('radio', { name: /^Far Bakery/ }).check();
    await tab.press('Check in');
    await page.getByRole('button', { name: /^Far Bakery ?#1/ }).click();
    await tab.press('Change the venue');
    await page.getByRole('radio', { name: 'None of these' }).check();
    await tab.fill({ Name: 'Kiosk' });
    await tab.press('Save');
    await tab.dialogClosed();
    expect((await user.get('visits')).items).toMatchObject([{ place: { name: 'Kiosk' }, note: MARKUP }]);
    await tab.press('Edit the note');
    await tab.fill({ Note: 'Rye bread' });
    await tab.press('Save');
    await tab.dialogClosed();
    await tab.sees('Rye bread');
    await tab.press('Make it a place');
    await tab.press('Make it a place');
    await tab.dialogClosed();
    expect((await user.get('places')).items).toMatchObject([{ name: 'Kiosk' }]);

    await tab.press('Name it');
    await tab.press('Delete');
    await tab.press('Delete stay');
    await tab.sees(/day · 1 visit · \d/);
    await tab.press('The day after');
    await tab.press('Name it');
    await tab.fill({ Name: 'Allotment' });
    await tab.press('Check in');
    await page.getByRole('button', { name: /^Allotment ?#2/ }).waitFor();
  });

  test('Now checks in at the stay under way, and a question offers the next best venue', async () => {
    const tab = await dashboard.openSignedIn(PHONE);
    const { page, user } = tab;
    await (await phoneOf(dashboard, tab)).walk(outing([[9, 0]]));
    await page.goto('/');
    await tab.sees('It stays in Sojourn.');
    await tab.sees('Keep a journal?');
    await tab.check('now-stay');
    await tab.press('Check in at Corner Café');
    await tab.sees(/^At Corner Café$/);
    expect((await user.get('checkins')).items).toMatchObject([{ number: 1, leftAt: null }]);

    const asked = await dashboard.openSignedIn(PHONE);
    await asked.user.patch('journal/settings', { elsewhere: 'ask' });
    await addWebhook(asked.user);
    await (await phoneOf(dashboard, asked)).walk(outing([[9, 0]]));
    await asked.page.goto('/');
    await asked.sees('At Corner Café?');
    await asked.sees('Checking in sends it to My hook.');
    await asked.check('now-question');
    await asked.press(`Check in at ${MARKUP}`);
    await asked.sees('#1');
    expect((await asked.user.get('checkins')).items).toMatchObject([{ place: { kind: 'venue', name: MARKUP } }]);
  });

  test('“Check in here” says what is wrong with a position, and offers the user’s own place first', async () => {
    const tab = await dashboard.openSignedIn(PHONE, '/', { permissions: [] });
    const { page, user } = tab;
    await user.post('places', { name: 'Office', ...east(2000) });
    await user.post('places', { name: 'Home', ...east(5000), mode: 'private' });
    await tab.press('Check in here');
    await tab.sees('Allow this site to see your location');
    await page.context().grantPermissions(['geolocation']);
    async function openAt(...position) {
      await page.context().setGeolocation(locatedAt(...position));
      await page.reload();
      await tab.press('Check in here');
    }
    await openAt(east(5000));
    await tab.sees('This browser puts you in a private place');
    await openAt(east(0), 2500);
    await tab.sees('only to within 2.5 km');
    await tab.check('check-in-here');
    await openAt(east(0));
    await page.getByRole('radio', { name: /^Corner Café/, checked: true }).waitFor();
    await tab.fill({ Note: 'By the window' });
    await tab.press('Check in');
    await tab.sees('#1');
    await openAt(east(2000));
    await page.getByRole('radio', { name: /^Office/, checked: true }).waitFor();
    await tab.press('Check in');
    await tab.sees('#2');
    expect((await user.get('checkins')).items).toMatchObject([
      { origin: 'manual', place: { kind: 'place', name: 'Office' } },
      { origin: 'manual', place: { kind: 'venue', name: 'Corner Café' }, note: 'By the window' },
    ]);
  });
});
