import { findUsers } from '@sojourn/accounts';
import { outlineOf } from '@sojourn/operations';
import { Command } from 'commander';
import { withExistingPlatform } from '../existing-platform.ts';

const PAGE_USERS = 1000;

export const listCommand = new Command('list')
  .description('list users in order of address')
  .argument('[search]', 'part of an address')
  .option('--json', 'print a line of JSON for each')
  .action((search: string | undefined, { json }: { json?: boolean }) =>
    withExistingPlatform(async ({ store }) => {
      for (let after: string | null = ''; after !== null; ) {
        const page = await findUsers(store, { search, after, limit: PAGE_USERS });
        after = page.next;
        for (const user of page.items) {
          const outline = outlineOf(user);
          const standing = (user.suspended ? 'suspended' : user.role).padEnd(9);
          const line = `${user.id}  ${outline.createdAt.slice(0, 10)}  ${standing}  ${user.email}`;
          process.stdout.write(`${json ? JSON.stringify(outline) : line}\n`);
        }
      }
    }),
  );
