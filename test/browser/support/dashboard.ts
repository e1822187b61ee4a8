import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect } from 'vitest';
import { findProgram, requireProgram } from '../../../infra/test-servers/programs.ts';
import { signedUp } from '../../accounts/support/visitor.ts';
import { apiClient, startInstallation } from '../../support/installation.ts';
import { describeWith } from '../../support/programs.ts';
import { startProviders } from './providers.ts';
import { Tab } from './tab.ts';

export const PHONE = { name: 'phone', width: 390, height: 844 };
export const LAPTOP = { name: 'laptop', width: 1280, height: 800 };

const CHROMIUM_OPTIONS = [
  // A page that reached for a real provider would fail, and so fail its test.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
  // The map needs WebGL, and a test machine has no graphics card.
  '--enable-unsafe-swiftshader',
  // A page lives too briefly to repay the optimising compilers.
  '--js-flags=--no-opt --no-maglev',
];

export const launchBrowser = ([executablePath]) => chromium.launch({ executablePath, args: CHROMIUM_OPTIONS });

/** The headless shell draws the same pages for less work, as it builds no browser window around each. */
const lightestChromium = () =>
  (!process.env.CHROMIUM && findProgram('chromium-headless-shell')) || requireProgram('chromium');

/** One Chromium, and one real Sojourn whose map and search are stand-ins. */
class Dashboard {
  tabs = [];
  #admin;

  async start(env) {
    this.providers = await startProviders();
    this.browser = await launchBrowser(lightestChromium());
    this.sojourn = await startInstallation({ env: { ...this.providers.env, ...env } });
  }

  async stop() {
    await Promise.all([this.browser?.close(), this.sojourn?.dispose(), this.providers?.close()]);
  }

  /** An administrator's API client. Asking for it spends the set-up link. */
  admin() {
    this.#admin ??= this.sojourn.addUser('--admin');
    return this.#admin;
  }

  /** A signed-out tab at `path`, which may be a whole link. `options` are Playwright's, for a browser context. */
  async open(size, path, options = {}, browser = this.browser) {
    const context = await browser.newContext({
      baseURL: this.sojourn.url,
      viewport: size,
      hasTouch: size === PHONE,
      locale: 'en-GB',
      timezoneId: 'Europe/Berlin',
      reducedMotion: 'reduce',
      ...options,
    });
    // Maps then have a quarter of the pixels for the emulated graphics card to draw. The layout stays the same.
    if (!process.env.SOJOURN_TEST_SCREENSHOTS) await context.addInitScript('window.devicePixelRatio = 0.5');
    const tab = new Tab(await context.newPage(), size);
    this.tabs.push(tab);
    if (path !== undefined) await tab.page.goto(path);
    return tab;
  }

  /** A tab in which a new user is signed in. `tab.user` has their id and address, and an API client. */
  async openSignedIn(size, path, options, browser) {
    const { url } = this.sojourn;
    const visitor = await signedUp(this.sojourn, await this.admin());
    const { token } = (await visitor.post('me/tokens', { name: 'Tests' })).body;
    const tab = await this.open(size, undefined, options, browser);
    await tab.page.context().addCookies([...visitor.cookies].map(([name, value]) => ({ name, value, url })));
    if (path !== undefined) await tab.page.goto(path);
    return Object.assign(tab, { user: { id: visitor.id, email: visitor.email, token, ...apiClient(url, token) } });
  }
}

/**
 * A suite in real Chromium. A test fails on any console error, uncaught error or `alert()` in a tab that it opened.
 * `settings` gives further environment variables, and is called as the suite starts.
 */
export function describeDashboard(name, suite, settings = () => ({})) {
  describeWith(['chromium'], name, () => {
    const dashboard = new Dashboard();
    beforeAll(async () => dashboard.start(await settings()));
    afterAll(() => dashboard.stop());
    afterEach(async () => {
      const tabs = dashboard.tabs.splice(0);
      const faults = tabs.flatMap((tab) => tab.faults);
      await Promise.all(tabs.map(({ page }) => page.context().close()));
      expect(faults).toEqual([]);
    });
    suite(dashboard);
  });
}

export function atEachSize(suite) {
  for (const size of [PHONE, LAPTOP]) describe(`at ${size.width} px`, () => suite(size));
}
