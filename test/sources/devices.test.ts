import { expect, test } from 'vitest';
import { startInstallation } from '../support/installation.ts';
import { east, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';

test('a first fix shows', async () => {
  const sojourn = await startInstallation();
  try {
    const user = await sojourn.addUser();
    const phone = await pairPhone(user, sojourn.url);
    await phone.report(east(0));
    await until('it', async () => (await user.get(`devices/${phone.id}`)).firstFixAt);
    expect((await user.post(`devices/${phone.id}/rotate`)).rotating).toBe(true);
  } finally {
    await sojourn.dispose();
  }
});
