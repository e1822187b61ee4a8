import { FOR_GOOD_DAYS } from '@sojourn/core/time';
import { expect, test } from 'vitest';
import { atEachSize, describeDashboard } from './support/dashboard.ts';
import { FORMULA, MARKUP } from './support/names.ts';

const SLOW = { timeout: 180_000 };

async function choose(tab, name, text) {
  await tab.press('Import a file');
  await tab.page.locator('input[type=file]').setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
}

describeDashboard('importing history', (dashboard) =>
  atEachSize((size) => {
    test('an import says what it keeps, leads to its days, and is undone', SLOW, async () => {
      const tab = await dashboard.openSignedIn(size);
      const { page, user } = tab;
      await page.goto('/start');
      const rows = [10, 12, 14, 16, 18, 20].map((minute) => `2020-03-04 09:${minute}:00,49.1,2.9`);
      await choose(tab, `${FORMULA}.csv`, ['time,lat,lon', ...rows].join('\n'));
      await tab.sees('Older ones are left out.');
      await tab.check('import-form');
      await tab.press('Import');
      await tab.dialogClosed();
      await tab.press('Try again');
      await tab.fill({ 'Time zone': 'UTC' });
      await page.keyboard.press('Tab');
      await tab.press('Import');
      await tab.sees('Added 1 stay.');
      await tab.sees('Left out 6 positions: older than the history that you keep.');
      await tab.dialogClosed();

      await tab.goTo('Timeline');
      await page.getByRole('link', { name: 'Import', exact: true }).click();
      await tab.isAt('Import');
      const items = [
        { createdAt: '2020-03-04 12:00:00', shout: 'Soup', venue: { id: 'a', name: MARKUP }, lat: 49.11, lng: 2.9 },
        { createdAt: '2020-03-04 13:00:00', timeZoneOffset: 60, venue: { id: 'b', name: 'Pool' } },
      ];
      await choose(tab, 'checkins1.json', JSON.stringify({ items }));
      await page.getByLabel('Keep my journal for good').check();
      await page.getByLabel('Keep my history for good').check();
      await tab.sees('Tracks are kept for good.');
      await tab.press('Import');
      await tab.sees('Added 2 visits.');
      await tab.dialogClosed();
      expect([(await user.get('me')).historyDays, (await user.get('journal/settings')).keep]).toEqual([
        FOR_GOOD_DAYS,
        true,
      ]);
      await tab.check('import-result');
      await page.getByRole('link', { name: 'See these days' }).first().click();
      await tab.sees(MARKUP);
      await tab.sees('Pool');
      await tab.check('import-day');

      await page.goBack();
      await tab.press('Undo checkins1.json');
      await tab.press('Undo import');
      await tab.sees('The import is undone.');
      expect([(await user.get('visits')).items.length, (await user.get('stays')).items.length]).toEqual([0, 1]);
    });
  }),
);
