import { expect, test } from 'vitest';
import { atEachSize, describeDashboard } from './support/dashboard.ts';
import { MARKUP } from './support/names.ts';

describeDashboard('the catalogue of venues', (dashboard) => {
  atEachSize((size) => {
    test('an administrator loads a file, is told why another failed, and removes both', async () => {
      const admin = await dashboard.admin();
      const tab = await dashboard.openSignedIn(size);
      await admin.patch(`admin/users/${tab.user.id}`, { role: 'admin' });
      await tab.page.goto('/admin/venues');
      await tab.sees('No venues yet');
      async function choose(name, text) {
        await tab.press('Load a file');
        await tab.page
          .locator('input[type=file]')
          .setInputFiles({ name, mimeType: 'text/csv', buffer: Buffer.from(text) });
      }

      await choose('bars.csv', 'name,lat,lon,category\nThe Anchor,48.2,16.37,Bar\n,48.2,16.37,Bar\n');
      await tab.fill({ Credit: MARKUP });
      await tab.check('load-venues');
      await tab.press('Load');
      await tab.sees('1 venue, loaded');
      await tab.sees(MARKUP);
      await tab.sees('Skipped 1 record: no name');
      await choose('broken.csv', 'name,lat,lon,category\nThe Bell,48.2');
      await tab.press('Load');
      await tab.sees('may be cut short');
      await tab.dialogClosed();
      await tab.check('catalogue');

      await tab.press('Dismiss broken.csv');
      await tab.press('Remove bars.csv');
      await tab.press('Remove its venues');
      await tab.sees('No venues yet');
      expect((await admin.get('admin/catalogue')).items).toEqual([]);
    });
  });
});
