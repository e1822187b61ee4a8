import { MINUTE, SECOND } from '@sojourn/core/time';
import { CollectorUptime, storedTrack } from '@sojourn/tracking';
import { describe, expect, test } from 'vitest';
import { person, platform } from '../test/people.ts';
import { startProcessor } from '../test/support.ts';

/** Two minutes into a dwell at the cafe, Sojourn stops for ten. The processor then runs five minutes behind. */
async function afterDowntime(name) {
  const one = await person(name);
  await one.stay(0, 3);
  await one.processor.flush();
  const { setAt } = (await storedTrack(platform.store, one.user.id)).timer;
  const upSince = setAt + 10 * MINUTE;
  const spans = [
    { upSince: 0, seenAt: setAt + SECOND },
    { upSince, seenAt: upSince + 5 * MINUTE },
  ];
  const uptime = Object.assign(new CollectorUptime(MINUTE, spans), { refresh: async () => {} });
  const { handle } = startProcessor(platform, uptime);
  return { one, upSince, handle: (inputs) => handle(inputs.map((input) => [one.user.id, input])) };
}

describe('a wake-up that waits in a backlog after downtime', () => {
  test('checks nobody in whose phone then sends, within the grace, that they had left', async () => {
    const { one, upSince, handle } = await afterDowntime('leaver');
    await handle([{ kind: 'wake', at: upSince + 5 * SECOND }]);
    const held = [300, 600, 900].map((metres) => one.nextFix(metres));
    await handle(held.map(([time, , ...rest]) => [time, upSince + 20 * SECOND - time, ...rest]));
    expect(await one.checkIns()).toEqual([]);
  });

  test('checks in someone whose phone stayed silent through the grace', async () => {
    const { one, upSince, handle } = await afterDowntime('stayer');
    await handle([{ kind: 'wake', at: upSince + 5 * SECOND }]);
    await handle([{ kind: 'wake', at: upSince + 61 * SECOND }]);
    expect(await one.checkIns()).toEqual(['cafe']);
  });
});
