import { isoTime } from '@sojourn/core/time';
import { restore } from '@sojourn/operations';
import { readConfig } from '@sojourn/runtime/config';
import { Command } from 'commander';
import { counted } from '../output.ts';

const WARNING = `What happened after the backup is not in it:
- Accounts, check-ins and history that were deleted since are back. Delete them again.
- Check-in numbers carry on from the backup's, so later ones will be given a second time.
- Passwords, tokens and devices are as they were then, even those changed or revoked since.
- Unfinished deliveries, and those of visits begun before now, are held as unknown unless the destination de-duplicates.`;

export const command = new Command('restore')
  .description('fill an empty, stopped installation from a backup of either backend')
  .argument('<file>')
  .option('--without-secret', 'restore though its secret is lost; `sojourn reset-secret` must follow')
  .option('--json', 'print the totals as JSON')
  .action(async (path: string, options: { json?: boolean; withoutSecret?: boolean }) => {
    const summary = await restore(readConfig(process.env), path, { withoutSecret: options.withoutSecret });
    const { users, rows, deliveriesHeld } = summary;
    const backedUpAt = isoTime(summary.backedUpAt);
    const text = `Restored ${counted(users, 'user', 'users')} (${counted(rows, 'row', 'rows')}) as of ${backedUpAt}, and held ${counted(deliveriesHeld, 'delivery', 'deliveries')}.`;
    process.stdout.write(`${options.json ? JSON.stringify({ ...summary, backedUpAt }) : text}\n`);
    console.error(WARNING);
  });
