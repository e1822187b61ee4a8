import { expect, test } from 'vitest';
import { atEachSize, describeDashboard } from './support/dashboard.ts';

describeDashboard('The API reference', (dashboard) => {
  atEachSize((size) => {
    test('needs no sign-in, and leads from a webhook to its fields', async () => {
      const tab = await dashboard.open(size, '/api/v1/reference');
      const { page } = tab;
      await tab.isAt('Sojourn API');
      await page.getByRole('link', { name: 'Webhooks', exact: true }).click();
      await page.locator('summary', { hasText: 'checkin.created' }).click();
      await tab.sees('webhook-signature');
      await page.getByRole('link', { name: 'CheckInEventData' }).click();
      await tab.sees('The same in every event of one check-in.');
      await page.locator('details').evaluateAll((folds) => folds.map((fold) => fold.toggleAttribute('open', true)));
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(size.width);
    });
  });
});
