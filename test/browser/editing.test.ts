import { DAY, HOUR } from '@sojourn/core/time';
import { expect, test } from 'vitest';
import { iso } from '../support/person.ts';
import { east, outing, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { describeDashboard, LAPTOP, PHONE } from './support/dashboard.ts';

const MIDNIGHT = Math.floor(Date.now() / DAY - 3) * DAY;
const DATE = iso(MIDNIGHT).slice(0, 10);

describeDashboard('editing and finding visits', (dashboard) => {
  test('a visit is added, tagged, split and merged again', async () => {
    const tab = await dashboard.openSignedIn(PHONE);
    const { page, user } = tab;
    await user.post('places', { name: 'Workshop', ...east(0) });
    await page.goto(`/timeline?day=${DATE}`);
    await tab.press('Add a visit');
    await tab.fill({ 'Place or venue': 'work' });
    await page.getByRole('option', { name: 'Workshop' }).click();
    await tab.fill({ Left: `${DATE}T17:00`, Tags: 'client' });
    await tab.check('add-visit');
    await tab.press('Add visit');
    await tab.dialogClosed();
    await tab.sees(/^09:00 – 17:00/);

    await tab.press('Split');
    await tab.fill({ 'The second begins': `${DATE}T13:30` });
    await tab.press('Split visit');
    await tab.dialogClosed();
    await tab.sees(/^13:30 – 17:00/);
    await tab.press('Merge');
    await tab.sees('The 30 min between them will count as time there. Nothing is sent.');
    await tab.check('merge-visits');
    await tab.press('Merge visits');
    await tab.dialogClosed();
    expect(await user.get('visits')).toMatchObject({ items: [{ number: null, duration: 8 * 3600, tags: ['client'] }] });
  });

  test('a near miss shows in its day with its remedy, and a search finds visits and stays', async () => {
    const tab = await dashboard.openSignedIn(LAPTOP);
    const { page, user } = tab;
    const place = await user.post('places', { name: 'Workshop', ...east(0), radius: 50, tags: ['Client'] });
    const legs = [
      [20, 85],
      [9, 600, 10],
      [20, 9000],
    ];
    await (await pairPhone(user, dashboard.sojourn.url)).reportAll(outing(legs, MIDNIGHT + 12 * HOUR));
    await until('the near miss', async () => (await user.get('near-misses')).items.length === 1);
    await user.post('visits', {
      placeId: place.id,
      arrivedAt: iso(MIDNIGHT + 7 * HOUR),
      leftAt: iso(MIDNIGHT + 8 * HOUR),
    });
    await page.goto(`/timeline?day=${DATE}`);
    await tab.sees('Near miss at Workshop');
    await tab.check('timeline-near-miss');

    await page.goto(`/timeline?tag=client&from=${DATE}&to=${DATE}`);
    const rows = page.getByRole('list', { name: 'Visits' }).getByRole('listitem');
    await rows.first().waitFor();
    expect(await rows.count()).toBe(1);
    await tab.check('timeline-filters');
    await tab.press('Remove the filter Tag: client');
    await tab.fill({ 'Search all visits': 'france' });
    await rows.nth(1).waitFor();
    expect(await rows.last().textContent()).toContain('Workshop');

    await page.goto(`/timeline?day=${DATE}`);
    await page.getByRole('button', { name: /^Widen to/ }).click();
    await tab.sees('Fixed');
    await page.getByRole('link', { name: 'See why' }).click();
    await page.getByRole('list', { name: 'What happened' }).waitFor();
  });
});
