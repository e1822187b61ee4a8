import { getUser } from '@sojourn/accounts';
import { openPlatform } from '@sojourn/operations';
import { readKeptFixes } from '@sojourn/tracking';
import { startInstallation } from '../support/installation.ts';

/** An installation whose store the test can read too. `kept` gives the fixes that have been through the processor. */
export async function startInspected(options = {}) {
  const sojourn = await startInstallation(options);
  const platform = await openPlatform(sojourn.env);
  const everything = { from: 0, to: Date.now() + 86_400_000 };
  return {
    ...sojourn,
    platform,
    kept: async (user) => readKeptFixes(platform, await getUser(platform.store, user.id), everything),
    dispose: () => platform.close().then(sojourn.dispose),
  };
}
