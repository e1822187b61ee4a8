import { outlineOf } from '@sojourn/domain/accounts/operator';
import { withPlatform } from '@sojourn/domain/platform';
import { findUsers } from '@sojourn/domain/users/users';
import { Command } from 'commander';

export const listCommand = new Command('list')
  .description('list users in order of address')
  .argument('[search]', 'part of an address')
  .option('--json', 'print a line of JSON for each')
  .action((search: string | undefined, { json }: { json?: boolean }) =>
    withPlatform(process.env, async ({ store }) => {
      for await (const user of findUsers(store, search)) {
        const outline = outlineOf(user);
        const standing = (user.suspended ? 'suspended' : user.role).padEnd(9);
        const line = `${user.id}  ${outline.createdAt.slice(0, 10)}  ${standing}  ${user.email}`;
        process.stdout.write(`${json ? JSON.stringify(outline) : line}\n`);
      }
    }),
  );
