import { existsSync } from 'node:fs';
import { backUp, findVault, openPlatformWithoutSecret, settleFingerprint } from '@sojourn/operations';
import { InputError } from '@sojourn/runtime/errors';
import { secretFileOf } from '@sojourn/runtime/secret-file';
import { Command } from 'commander';
import { withExistingPlatform } from '../existing-platform.ts';
import { counted } from '../output.ts';

export const command = new Command('backup')
  .description('write all data to one file, also while serving')
  .argument('<file>', 'such as sojourn.backup.gz')
  .option('--force', 'replace the file, once the new one is complete')
  .option('--json', 'print the totals as JSON')
  .action(async (path: string, options: { force?: boolean; json?: boolean }) => {
    if (!options.force && existsSync(path)) throw new InputError(`${path} exists. Give --force to replace it.`);
    const stopping = new AbortController();
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stopping.abort());
    await withExistingPlatform(async (platform) => {
      const summary = await backUp(platform, path, stopping.signal);
      const { users, rows, messagesLeftOut } = summary;
      const text = `Backed up ${counted(users, 'user', 'users')} (${counted(rows, 'row', 'rows')}) to ${path}.`;
      process.stdout.write(`${options.json ? JSON.stringify(summary) : text}\n`);
      if (messagesLeftOut > 0) {
        console.error(
          `Up to ${counted(messagesLeftOut, 'queued message is', 'queued messages are')} left out: the processor is behind, or a user's places cannot be read.`,
        );
      }
      const { config, store } = platform;
      console.error(
        findVault(config, await settleFingerprint(config, store))
          ? `The secret is not in the backup, and a restore needs it. Keep a copy of ${secretFileOf(config) ?? 'SOJOURN_SECRET'} somewhere else.`
          : 'The secret of this data is missing here. The backup is whole, and restoring it needs that secret, or --without-secret.',
      );
    }, openPlatformWithoutSecret);
  });
