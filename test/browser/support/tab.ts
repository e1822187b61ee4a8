import { join } from 'node:path';
import axe from 'axe-core';
import { expect } from 'vitest';

const SCREENSHOTS = process.env.SOJOURN_TEST_SCREENSHOTS;
const WAIT_MS = 25_000;

/** Colours are judged, and pictures taken, only once nothing is fading or loading. */
async function settle(page) {
  await page.getByRole('status', { name: 'Loading' }).first().waitFor({ state: 'detached' });
  await page.evaluate(async () => {
    for (let quietFrames = 0; quietFrames < 4; ) {
      await new Promise(requestAnimationFrame);
      const moving = document
        .getAnimations()
        .some(
          (animation) =>
            animation.playState === 'running' && Number.isFinite(animation.effect.getComputedTiming().endTime),
        );
      quietFrames = moving ? 0 : quietFrames + 1;
    }
  });
}

async function seriousFindings(page, options) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(
    (given) => window.axe.run({ resultTypes: ['violations'], ...given }),
    options,
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)}\n${failureSummary}`),
    );
}

/** One browser tab, with cookies of its own. `faults` gathers whatever should fail the test. */
export class Tab {
  faults = [];
  #refusals = [];

  constructor(page, size) {
    this.page = page;
    this.size = size;
    page.setDefaultTimeout(WAIT_MS);
    page.on('pageerror', (error) => this.faults.push(`Uncaught: ${error.stack}`));
    page.on('dialog', (dialog) => {
      this.faults.push(`A script opened a dialog: ${dialog.message()}`);
      return dialog.dismiss();
    });
    page.on('console', (message) => {
      if (message.type() !== 'error') return;
      const expected = this.#refusals.findIndex((status) => message.text().includes(`status of ${status}`));
      if (expected >= 0) this.#refusals.splice(expected, 1);
      else this.faults.push(`Console: ${message.text()} (${message.location().url})`);
    });
  }

  /** Chromium logs every 4xx as an error. This excuses one that the test is about to cause. */
  expectRefusal(status) {
    this.#refusals.push(status);
  }

  /** The open dialog, or else the page. */
  async #front() {
    const dialog = this.page.getByRole('dialog');
    return (await dialog.count()) > 0 ? dialog.last() : this.page;
  }

  /** Types into inputs, by their labels. */
  async fill(values) {
    for (const [label, value] of Object.entries(values)) await this.field(label).fill(value);
  }

  field(label) {
    const exactly = new RegExp(`^${label.replace(/[^\w ]/g, '\\$&')}( \\*)?$`);
    return this.page.getByLabel(exactly).and(this.page.locator('input, textarea, select')).last();
  }

  /** Presses a button. Of several with that name, it is the one in the open dialog. */
  async press(name) {
    await this.page.getByRole('button', { name, exact: true }).first().waitFor();
    const inFront = (await this.#front()).getByRole('button', { name, exact: true });
    await ((await inFront.count()) > 0 ? inFront : this.page.getByRole('button', { name, exact: true })).click();
  }

  sees(text) {
    return this.page.getByText(text).filter({ visible: true }).first().waitFor();
  }

  isAt(heading) {
    return this.page.getByRole('heading', { level: 1, name: heading, exact: true }).waitFor();
  }

  dialogClosed() {
    return this.page.getByRole('dialog').waitFor({ state: 'detached' });
  }

  /** Follows the side bar, or a phone's bottom bar and its More. */
  async goTo(label) {
    const bar = this.page.getByRole('navigation', { name: 'Main' });
    await bar.waitFor();
    const item = (within) =>
      within
        .getByRole('link', { name: label, exact: true })
        .or(within.getByRole('button', { name: label, exact: true }));
    if ((await item(bar).count()) > 0) return item(bar).click();
    await bar.getByRole('button', { name: 'More' }).click();
    await item(this.page.getByRole('dialog')).click();
    await this.dialogClosed();
  }

  /**
   * Fails on serious accessibility findings in either theme, and on a page wider than the window. With
   * SOJOURN_TEST_SCREENSHOTS set to a folder, it saves a picture of each theme there.
   */
  async check(name) {
    const { page } = this;
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme });
      await settle(page);
      if (SCREENSHOTS)
        await page.screenshot({ path: join(SCREENSHOTS, `${name}-${this.size.name}-${colorScheme}.png`) });
      const options = colorScheme === 'dark' ? { runOnly: ['color-contrast'] } : {};
      expect(await seriousFindings(page, options), `${name}, ${colorScheme}`).toEqual([]);
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth), `${name}: width`).toBeLessThanOrEqual(
      this.size.width,
    );
  }
}
