import { expect } from 'vitest';
import { pairPhone } from '../../support/phone.ts';
import { until } from '../../support/wait.ts';

/** Pairs a phone with the tab's user. Its `walk` reports fixes, and waits until the processor has seen the last. */
export async function phoneOf({ sojourn }, { user }) {
  const phone = await pairPhone(user, sojourn.url);
  return {
    async walk(fixes) {
      await phone.reportAll(fixes);
      const seen = ({ devices }) => devices.some(({ lastFixAt }) => Date.parse(lastFixAt) === fixes.at(-1).time);
      await until('the fixes to be processed', () => user.get('now').then(seen));
    },
  };
}

/** Configures itself from the set-up link alone, as OwnTracks does. */
export function phoneFrom(link) {
  const { url, username, password } = JSON.parse(atob(new URL(link).searchParams.get('inline')));
  const headers = { authorization: `Basic ${btoa(`${username}:${password}`)}`, 'content-type': 'application/json' };
  return async (fixes) => {
    for (const { time, lat, lon } of fixes) {
      const body = JSON.stringify({ _type: 'location', tst: time / 1000, lat, lon, acc: 10 });
      expect((await fetch(url, { method: 'POST', headers, body })).status).toBe(200);
    }
  };
}
