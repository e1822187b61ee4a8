import { MINUTE } from '@sojourn/core/time';
import { expect, test } from 'vitest';
import { iso, useSojourn } from '../support/person.ts';
import { east, outing, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';

const shared = useSojourn({ processes: [['api', 'processor'], ['collector']] });

test('editing a place fires no timer while no collector is running', async () => {
  const [, collector] = shared.sojourn.servers;
  const user = await shared.person({ dwell: 3600 }, { name: 'Other', ...east(5000) });
  const phone = await pairPhone(user, collector.url);
  await phone.reportAll(outing([[3, 0]]));
  await until('the dwell', async () => (await user.get('now')).dwell);
  await collector.stop();

  // Even the shortest dwell waits a few seconds for the phone's next report.
  await user.patch(`places/${user.places[0].id}`, { dwell: 1 });
  await until('the timer to be overdue', async () => (await user.get('now')).dwell.decidesAt < iso(Date.now()));
  await user.patch(`places/${user.places[1].id}`, { name: 'Renamed' });
  // A trial takes its turn after the edit's.
  await user.post('trials', { placeId: user.places[1].id });
  await until('the trial', async () => (await user.list('visits')).some(({ origin }) => origin === 'trial'));
  expect(await user.list('checkins')).toEqual([]);

  await collector.start();
  await phone.report({ ...east(0), time: Date.now() + MINUTE });
  expect(await user.awaitList('checkins', 1)).toMatchObject([{ place: { name: 'Cafe' } }]);
});
