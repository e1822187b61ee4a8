import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { requireProgram } from '../../infra/test-servers/programs.ts';
import { atEachSize, describeDashboard, LAPTOP, launchBrowser, PHONE } from './support/dashboard.ts';

const MOST_SCRIPT_BYTES = 200_000;
const SECTIONS = [
  'Places',
  'Timeline',
  'Statistics',
  'Groups',
  'Devices',
  'Destinations',
  'Getting started',
  'Account',
  'Now',
];

describeDashboard("the dashboard's frame", (dashboard) => {
  /** Gzipped, which is the larger of the two forms that are served. A script that holds the map is not counted. */
  async function scriptBytes(tab, heading) {
    await tab.page.goto('/');
    await tab.isAt(heading);
    const loaded = await tab.page.evaluate(() =>
      performance.getEntriesByType('resource').map(({ name }) => new URL(name).pathname),
    );
    const scripts = loaded
      .filter((path) => path.endsWith('.js') && !path.includes('maplibre'))
      .map((path) => readFileSync(`services/dashboard/dist${path}`));
    // Charts, and the reports that they show, load with their own pages.
    expect(scripts.filter((script) => /data-shade|\/reports\//.test(script)).length).toBe(0);
    return scripts
      .filter((script) => !script.includes('maplibregl-canvas'))
      .reduce((sum, script) => sum + gzipSync(script).length, 0);
  }

  test('the first page needs little script, signed in or not', async () => {
    const sizes = [
      await scriptBytes(await dashboard.open(PHONE), 'Sign in'),
      await scriptBytes(await dashboard.openSignedIn(PHONE), 'Now'),
    ];
    process.stderr.write(`Script before the map, gzipped: ${sizes[0]} bytes signed out, ${sizes[1]} signed in.\n`);
    expect(Math.min(...sizes)).toBeGreaterThan(0);
    expect(Math.max(...sizes)).toBeLessThanOrEqual(MOST_SCRIPT_BYTES);
  });

  test('scripts are compressed and kept, the page is not kept, and a missing script is no page', async () => {
    const get = (path) => fetch(`${dashboard.sojourn.url}${path}`, { headers: { 'accept-encoding': 'br, gzip' } });
    const page = await get('/places/some.id');
    expect(page.headers.get('cache-control')).toContain('max-age=0');
    const { headers } = await get(/\/assets\/[^"]+\.js/.exec(await page.text())[0]);
    expect(Object.fromEntries(headers)).toMatchObject({
      'content-encoding': 'br',
      'cache-control': expect.stringContaining('immutable'),
      vary: expect.stringMatching(/accept-encoding/i),
    });
    for (const path of ['/assets/gone.js', '/gone.png']) expect((await get(path)).status).toBe(404);
    expect((await get('/assets/..%2F..%2Fpackage.json')).ok).toBe(false);
  });

  test('Chromium can install it as an app', async ({ onTestFinished }) => {
    // The headless shell installs no apps, so it would find fault with none.
    const browser = await launchBrowser(requireProgram('chromium'));
    onTestFinished(() => browser.close());
    const { page } = await dashboard.open(PHONE, '/', {}, browser);
    const devTools = await page.context().newCDPSession(page);
    const { errors, data } = await devTools.send('Page.getAppManifest');
    expect(errors).toEqual([]);
    for (const { src } of JSON.parse(data).icons)
      expect((await page.request.get(src)).headers()['content-type']).toBe('image/png');
    const { installabilityErrors } = await devTools.send('Page.getInstallabilityErrors');
    expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([]);
  });

  test('the keyboard skips the navigation, and a chosen theme is remembered', async () => {
    const tab = await dashboard.openSignedIn(LAPTOP, '/account');
    const { page } = tab;
    await tab.isAt('Account');
    for (const key of ['Tab', 'Enter', 'Tab']) await page.keyboard.press(key);
    expect(await page.locator(':focus').textContent()).toBe('Profile');
    await page.getByRole('radio', { name: 'Dark' }).press('Space');
    await page.reload();
    await tab.isAt('Account');
    expect(await page.locator('html').getAttribute('data-mantine-color-scheme')).toBe('dark');
  });

  atEachSize((size) => {
    test('the navigation reaches every section', async () => {
      const tab = await dashboard.openSignedIn(size, '/nowhere');
      await tab.isAt('Page not found');
      if (size === PHONE) await tab.press('More');
      await tab.sees('Sign out');
      await tab.check('navigation');
      await tab.page.keyboard.press('Escape');
      await tab.dialogClosed();
      for (const section of SECTIONS) {
        await tab.goTo(section);
        await tab.isAt(section);
      }
    });
  });
});
