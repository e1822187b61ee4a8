import { getUser } from '@sojourn/accounts';
import { findLosses, type Losses, type LossKind, openForReset, resetSecret } from '@sojourn/operations';
import { secretFileOf } from '@sojourn/runtime/secret-file';
import { type Database, OldFormatError, type Store } from '@sojourn/store';
import { Command } from 'commander';
import { existingConfig } from '../existing-platform.ts';

const WORDS: Record<LossKind, [what: string, remedy: string]> = {
  signIn: [
    'Passwords and links to the sign-in provider',
    'Give each user a link from `sojourn user reset-password EMAIL`.',
  ],
  twoFactor: ['Two-factor set-ups', 'Codes are off until they are set up again.'],
  sessions: ['Sessions', 'Everyone is signed out.'],
  invitations: ['Invitations', 'Make them again.'],
  destinations: [
    'Settings and credentials of destinations',
    'Each needs reconnecting, and keeps its places and message.',
  ],
  sources: ['Credentials of polled sources', 'Each stops until they are entered again.'],
  deviceKeys: ['OwnTracks encryption keys', 'Enter each again, as the phone has it.'],
};

const THE_REST = `Links already sent, to answer, confirm or unsubscribe, stop working too.
Users, places, history, check-ins, API tokens and phones' passwords are kept.`;

async function* linesOf(store: Store, losses: Losses): AsyncGenerator<string> {
  for (const [kind, [what, remedy]] of Object.entries(WORDS)) {
    const counts = losses[kind as LossKind];
    if (counts.size === 0) continue;
    yield `- ${what}: ${[...counts.values()].reduce((sum, count) => sum + count)}. ${remedy}`;
    for (const user of await Promise.all([...counts.keys()].map((owner) => getUser(store, owner))))
      if (user) yield `    ${user.email}`;
  }
}

export const command = new Command('reset-secret')
  .description('go on after losing the secret, at the cost of what it encrypted')
  .option('--yes', 'do it; without this, it only lists what would be lost')
  .action(async ({ yes }: { yes?: boolean }) => {
    const config = existingConfig();
    let store: Database | undefined;
    try {
      store = await openForReset(config, { mayChange: yes === true });
      const losses = await (yes ? resetSecret : findLosses)(config, store);
      console.log(yes ? 'Lost with the old secret:' : 'A reset would lose, for good:');
      for await (const line of linesOf(store, losses)) console.log(line);
    } catch (error) {
      if (!(error instanceof OldFormatError)) throw error;
      console.log('This data is from an older Sojourn. A reset would migrate it, and lose for good all of its:');
      for (const [what, remedy] of Object.values(WORDS)) console.log(`- ${what}. ${remedy}`);
    } finally {
      await store?.close();
    }
    console.log(THE_REST);
    console.log(
      yes
        ? `The data now has the secret in ${secretFileOf(config) ?? 'SOJOURN_SECRET'}. Keep a copy somewhere else.`
        : 'Nothing was changed. To go on, stop every service, make a backup, and run this again with --yes.',
    );
  });
