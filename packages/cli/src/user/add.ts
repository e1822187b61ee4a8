import { createApiToken, createUser, findUserByEmail, normaliseEmail } from '@sojourn/accounts';
import { withPlatform } from '@sojourn/operations';
import { inTransaction } from '@sojourn/platform';
import { chunksOf } from '@sojourn/runtime/collections';
import { ConflictError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store';
import { Command } from 'commander';

const USERS_AT_ONCE = 500;

/** Checks them all first, so that one wrong address creates nobody. */
async function checkedEmails(store: Store, given: string[]): Promise<string[]> {
  const emails = given.map(normaliseEmail);
  const seen = new Set<string>();
  const twice = emails.find((email) => seen.size === seen.add(email).size);
  if (twice) throw new ConflictError(`${twice} is given twice. No user was added.`);
  const taken = (await Promise.all(emails.map((email) => findUserByEmail(store, email)))).find(Boolean);
  if (taken) throw new ConflictError(`There is already a user with the address ${taken.email}. No user was added.`);
  return emails;
}

export const addCommand = new Command('add')
  .description('create users, and print an API token for each')
  .argument('<emails...>')
  .option('--admin', 'make them administrators')
  .option('--json', 'print a line of JSON for each')
  .action((given: string[], options: { admin?: boolean; json?: boolean }) =>
    withPlatform(process.env, async (platform) => {
      const add = (email: string): Promise<string> =>
        inTransaction(platform, async (transaction) => {
          const { id } = await createUser(transaction, { email, role: options.admin ? 'admin' : 'user' });
          const { token } = await createApiToken(transaction, id, 'First token');
          return options.json ? JSON.stringify({ id, email, token }) : `${email}\n  id     ${id}\n  token  ${token}`;
        });
      for (const emails of chunksOf(await checkedEmails(platform.store, given), USERS_AT_ONCE)) {
        process.stdout.write(`${(await Promise.all(emails.map(add))).join('\n')}\n`);
      }
    }),
  );
