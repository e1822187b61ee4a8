import { expect, onTestFinished, test } from 'vitest';
import { ownTracksLocation, postOwnTracks } from '../sources/apps.ts';
import { startMosquitto } from '../sources/mosquitto.ts';
import { startTracker, TOKEN } from '../sources/trackers.ts';
import { east, outing } from '../support/phone.ts';
import { describeWith } from '../support/programs.ts';
import { until } from '../support/wait.ts';
import { describeDashboard, LAPTOP, PHONE } from './support/dashboard.ts';
import { phoneOf } from './support/walks.ts';

const DAY_MS = 86_400_000;

async function trackerOf(kind) {
  const tracker = await startTracker(kind);
  onTestFinished(() => tracker.close());
  return tracker;
}

describeDashboard('what is said of devices, a pause and the first steps', (dashboard) => {
  test('during a pause, Now says what a dwell and a yes will do', async () => {
    const tab = await dashboard.openSignedIn(PHONE);
    const { user } = tab;
    await user.post('places', { name: 'Bar', ...east(0), mode: 'ask', dwell: 60 });
    await user.post('places', { name: 'Gym', ...east(1000), dwell: 3600 });
    await user.post('destinations', { kind: 'icalendar', name: 'Feed' });
    const fixes = outing([
      [4, 0],
      [2, 200, 6],
      [3, 1000],
    ]);
    await (await phoneOf(dashboard, tab)).walk(fixes);
    expect((await user.get('now')).dwell.outcome).toBe('check-in');
    await user.request('PUT', 'pause', { record: true });
    await tab.page.goto('/');
    await tab.sees('until the visit is logged, for you alone');
    await tab.sees('Checking in sends it to Feed.');
    await tab.check('now-paused');
    await user.delete('pause');
    expect((await user.get('now')).dwell.outcome).toBe('paused');
  });

  test.each([PHONE, LAPTOP])('pairing warns of a wrong clock until it is right, at $width px', async (size) => {
    const tab = await dashboard.openSignedIn(size, '/devices');
    const { page, user } = tab;
    await tab.press('Pair a phone');
    const created = page.waitForResponse((reply) => reply.request().method() === 'POST');
    await tab.press('Show the set-up');
    const device = await (await created).json();
    const send = (message) => postOwnTracks(dashboard.sojourn.url, device, message);
    const sendFix = (time) => send({ _type: 'location', tst: Math.floor(time / 1000), ...east(0), acc: 10 });
    await send({ _type: 'status' });
    await until('the status report', async () => (await user.get(`devices/${device.id}`)).refusals.length > 0);
    await sendFix(Date.now() + 3 * DAY_MS);
    await tab.sees('its clock is wrong');
    await tab.sees(/^Wrong clock$/);
    expect(await page.getByText(/Refused/).allTextContents()).toEqual([expect.stringContaining('in the future')]);
    await tab.check('pairing-clock');
    const close = page.getByRole('dialog').getByText('Close', { exact: true });
    for (const part of [close, page.getByText('its clock is wrong')]) {
      const { x, y, width, height } = await part.boundingBox();
      expect([x >= 0, y >= 0, x + width <= size.width, y + height <= size.height]).toEqual([true, true, true, true]);
    }
    expect((await user.get('notices')).items).toMatchObject([{ kind: 'wrong-clock' }]);

    await sendFix(Date.now());
    await tab.sees('The first fix has arrived');
    expect((await user.get('notices')).items).toEqual([]);
  });

  test('Getting started ticks only what works, and Now then shows the trial', async () => {
    const tab = await dashboard.openSignedIn(PHONE);
    const { page, user } = tab;
    const place = await user.post('places', { name: 'Cafe', ...east(0) });
    const { id } = await user.post('destinations', { kind: 'icalendar', name: 'Feed', markedSeenByOthers: true });
    await page.goto('/start');
    await tab.sees('Feed has no place switched on.');
    await tab.sees('1 of 4 done');
    await tab.check('start-unfinished');
    await user.patch(`destinations/${id}`, { optedInPlaces: [place.id] });
    await user.post('trials', { placeId: place.id });
    await until('the trial', async () => (await user.get('visits')).items.length > 0);
    await page.reload();
    await tab.sees('3 of 4 done');
    await tab.goTo('Now');
    await tab.sees(/^Trial$/);
    await tab.sees(/^Pair a phone, and you will see/);
    await tab.check('now-trial');
  });

  test("a tracker's devices are told apart, and one that is added cannot be chosen", async () => {
    const tracker = await trackerOf('home-assistant');
    const entity = (entity_id, friendly_name, state, more) => ({
      entity_id,
      state,
      attributes: { friendly_name, ...more },
    });
    const located = { latitude: 49.1, longitude: 2.9 };
    const states = [
      entity('device_tracker.watch', 'Watch', 'unknown'),
      entity('device_tracker.laptop', 'Laptop', 'home'),
      entity('device_tracker.anna', 'Anna', 'home', located),
      entity('person.anna', 'Anna', 'home', located),
    ];
    tracker.intercept = ({ pathname }) => (pathname === '/api/states' ? [200, states] : undefined);
    const tab = await dashboard.openSignedIn(PHONE, '/devices');
    await tab.user.post('sources', { name: 'Phone', device: 'device_tracker.anna', connection: tracker.connection });
    await tab.press('Add a tracker');
    await tab.fill({ Address: tracker.url, Token: TOKEN });
    await tab.press('Connect');
    await tab.sees('Connected to Home Assistant');
    const options = tab.field('The device that you carry').locator('option');
    expect(await options.evaluateAll((all) => all.map(({ text, disabled }) => [text, disabled]))).toEqual([
      ['Anna (person.anna)', false],
      ['Laptop · zones only', false],
      ['Watch · no position', false],
      ['Anna (device_tracker.anna) · added already', true],
    ]);
    await tab.check('tracker-devices');
    await tab.press('Start polling');
    await tab.sees(/^Anna \(person.anna\)$/);
    await tab.dialogClosed();
    expect((await tab.user.get('sources')).items.at(-1).device).toBe('person.anna');
  });

  describeWith(['mosquitto'], 'OwnTracks over MQTT', () => {
    test.each([PHONE, LAPTOP])('one of the topics is chosen, or typed, at $width px', async (size) => {
      const broker = await startMosquitto();
      onTestFinished(() => broker.server.dispose());
      for (const topic of ['owntracks/one/phone', 'owntracks/two/phone'])
        await broker.publish(topic, [ownTracksLocation(east(0))]);
      const tab = await dashboard.openSignedIn(size, '/devices');
      await tab.press('Add a tracker');
      await tab.field('Tracker').selectOption('OwnTracks over MQTT');
      await tab.fill({ Address: broker.server.url });
      await tab.check('broker-form');
      await tab.press('Connect');
      const choice = tab.field('The phone that you carry');
      expect(await choice.inputValue()).toBe('');
      const topic = size === PHONE ? 'owntracks/two/phone' : 'family/phone';
      await choice.selectOption(size === PHONE ? topic : 'Another topic');
      if (size !== PHONE) await tab.fill({ Topic: topic });
      await tab.check('broker-topics');
      await tab.press('Start listening');
      await tab.dialogClosed();
      await until('a subscription', async () => (await tab.user.get('sources')).items[0].listening);
      await tab.page.reload();
      await tab.sees(/^Listening$/);
      await tab.check('broker-listening');
      expect((await tab.user.get('sources')).items).toMatchObject([{ kind: 'owntracks-mqtt', device: topic }]);
    });
  });

  test('a form that was left open undoes no newer change', async () => {
    const [old, moved] = [await trackerOf('traccar'), await trackerOf('traccar')];
    const tab = await dashboard.openSignedIn(LAPTOP);
    const { user } = tab;
    const phone = `devices/${(await user.post('devices', { name: 'Phone' })).id}`;
    const van = `sources/${(await user.post('sources', { name: 'Van', device: '7', connection: old.connection })).id}`;
    await tab.page.goto('/devices');
    for (const [name, path, newer] of [
      ['Phone', phone, { sendRegions: false }],
      ['Van', van, { interval: 300 }],
    ]) {
      await tab.press(`Manage ${name}`);
      await tab.fill({ Name: `My ${name}` });
      await user.patch(path, newer);
      await tab.press('Save');
      await tab.dialogClosed();
      expect(await user.get(path)).toMatchObject({ name: `My ${name}`, ...newer });
    }

    await tab.press('Manage My Van');
    await tab.press('Reconnect');
    await tab.fill({ Token: TOKEN });
    await user.patch(van, { connection: moved.connection });
    await tab.press('Connect');
    await tab.press('Start polling');
    await tab.sees(`Its address was changed to ${moved.url}`);
    expect((await user.get(van)).url).toBe(moved.url);
  });
});
