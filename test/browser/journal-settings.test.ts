import { DAY } from '@sojourn/core/time';
import { expect, test } from 'vitest';
import { outing, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { describeDashboard, LAPTOP, PHONE } from './support/dashboard.ts';

describeDashboard('the choices about the journal', (dashboard) => {
  test('Getting started asks once, and turning the journal off first says what goes', async () => {
    const tab = await dashboard.openSignedIn(PHONE, '/start');
    const { user, page } = tab;
    await tab.sees('erased with your positions, after 14 days');
    await page.getByRole('button', { name: 'Keep my journal' }).scrollIntoViewIfNeeded();
    await tab.check('journal-question');
    expect(await user.get('journal/settings')).toMatchObject({ keep: null, elsewhere: 'record', lookUp: false });
    await tab.press('Keep my journal');
    await page.getByText('Keep a journal?').waitFor({ state: 'detached' });

    const phone = await pairPhone(user, dashboard.sojourn.url);
    const legs = [
      [10, 0],
      [8, 1000, 10],
    ];
    await phone.reportAll(outing(legs, Date.now() - 20 * DAY));
    await until('the stay', async () => (await user.get('journal/settings')).staysPastHistory === 1);
    await page.goto('/account/journal');
    await tab.sees('Record only');
    const tops = await page.getByRole('tab').evaluateAll((tabs) => tabs.map(({ offsetTop }) => offsetTop));
    expect(tops).toEqual(Array(5).fill(tops[0]));
    await tab.check('journal-settings');
    await page.getByRole('switch', { name: 'Keep my journal for good' }).click();
    await tab.sees('This erases 1 stay now');
    await tab.check('journal-off');
    expect((await user.get('stays')).items).toHaveLength(1);
    await tab.press('Stop and erase');
    await tab.dialogClosed();
    expect((await user.get('stays')).items).toEqual([]);
  });

  test('look-ups are allowed only after their warning, and history can be kept for good', async () => {
    const tab = await dashboard.openSignedIn(LAPTOP, '/account/journal');
    const { user, page } = tab;
    await page.getByRole('radio', { name: 'Ask me' }).click();
    await tab.sees('Saved.');
    await tab.press('Turn on');
    await tab.sees('127.0.0.1 learns roughly where you stay');
    expect(await user.get('journal/settings')).toMatchObject({ keep: null, elsewhere: 'ask', lookUp: false });
    await tab.press('Allow look-ups');
    await tab.dialogClosed();
    expect((await user.get('journal/settings')).lookUp).toBe(true);
    await tab.check('journal-settings');

    await page.getByRole('tab', { name: 'Your data' }).click();
    await tab.field('Keep positions for').selectOption({ label: 'For good' });
    await tab.press('Save');
    await until('the period', async () => (await user.get('history/settings')).days === 36_500);
  });
});
