import { openPlatform } from '@sojourn/operations';
import { afterEach } from 'vitest';
import { startInstallation } from '../support/installation.ts';

/** Gives `own(thing, end)`, which has `thing` ended after the test, the newest first. */
export function useOwnership() {
  const ends = [];
  afterEach(async () => {
    for (const end of ends.splice(0)) await end();
  });
  return (thing, end = () => thing.dispose()) => {
    ends.unshift(() => end(thing));
    return thing;
  };
}

export const closing = (thing) => thing.close();

/** An installation, with a `platform` through which a test can reach its store and queue. */
export async function startWithPlatform(own, options) {
  const sojourn = own(await startInstallation(options));
  const platform = own(await openPlatform({ ...sojourn.env, SOJOURN_LOG_LEVEL: 'silent' }), closing);
  return { sojourn, platform };
}

export async function scrape(port) {
  return (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
}
