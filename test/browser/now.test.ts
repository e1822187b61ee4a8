import { expect, test } from 'vitest';
import { east, outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { atEachSize, describeDashboard } from './support/dashboard.ts';
import { FORMULA, MARKUP } from './support/names.ts';
import { phoneOf } from './support/walks.ts';

const MINUTE_MS = 60_000;

describeDashboard('Now and Near misses', (dashboard) => {
  atEachSize((size) => {
    test('Now follows a dwell as it happens, takes a yes, and pauses', async () => {
      const tab = await dashboard.openSignedIn(size);
      const { page, user } = tab;
      await user.post('places', { name: MARKUP, ...east(0), mode: 'ask', dwell: 300 });
      const phone = await phoneOf(dashboard, tab);
      await page.goto('/');
      await tab.sees('No position yet');
      await phone.walk(outing([[2, 0]]));
      await tab.sees(`Arriving at ${MARKUP}`);
      await tab.sees(/[234] min.* until you are asked/);

      const [place] = (await user.get('places')).items;
      await user.patch(`places/${place.id}`, { dwell: 30 });
      await phone.walk(outing([[1, 0]], Date.now() + 1000));
      await tab.sees(`Check in at ${MARKUP}?`);
      await tab.check('now');
      await tab.press('Yes, check in');
      await tab.sees('#1');
      expect((await user.get('checkins')).items).toMatchObject([{ number: 1, place: { name: MARKUP } }]);

      await page.getByRole('switch', { name: 'Pause' }).press('Space');
      await tab.press('1 hour');
      const { pause } = await until('a timed pause', () => user.get('now').then((now) => now.pause?.until && now));
      expect(Date.parse(pause.until) - Date.parse(pause.since)).toBeCloseTo(60 * MINUTE_MS, -5);
      await page.getByRole('switch', { name: 'Pause' }).press('Space');
      await until('the pause to end', () => user.get('now').then((now) => now.pause === null));
    });

    test('a near miss is explained, and fixed by one click', async () => {
      const tab = await dashboard.openSignedIn(size);
      const { page, user } = tab;
      const place = await user.post('places', { name: FORMULA, ...east(0), radius: 50, timeZone: 'Asia/Tokyo' });
      const fixes = outing([
        [12, 90],
        [8, 400, 8],
      ]);
      await (await phoneOf(dashboard, tab)).walk(fixes);
      const [missed] = await until('a near miss', () => user.get('near-misses').then(({ items }) => items[0] && items));
      await page.goto('/near-misses');
      const inTokyo = (options) => new Date(missed.from).toLocaleString('sv', { timeZone: 'Asia/Tokyo', ...options });
      await page.getByRole('button', { name: new RegExp(`=1\\+1.*${inTokyo({ timeStyle: 'short' })}`) }).waitFor();
      await tab.check('near-misses');

      await page.getByRole('tab', { name: 'Why was I not checked in?' }).click();
      await tab.field('Place').click();
      await page.getByRole('option', { name: FORMULA }).click();
      await tab.fill({ Day: inTokyo({ dateStyle: 'short' }) });
      await tab.sees('None lay inside');
      await tab.check('why-not');

      await page.getByRole('tab', { name: 'Recent' }).click();
      await tab.sees('Past stays inside become visits');
      await tab.press(`Widen to ${missed.change.radius} m`);
      await tab.sees(/^Fixed$/);
      expect((await user.get(`places/${place.id}`)).radius).toBeGreaterThan(90);
    });
  });
});
