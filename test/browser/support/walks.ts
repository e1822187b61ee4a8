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
