import { readStatus } from '@sojourn/operations';
import { Command } from 'commander';
import { withExistingPlatform } from '../existing-platform.ts';
import { statusText } from '../status/text.ts';

export const command = new Command('status')
  .description('show backlog, workers, quotas and failures')
  .option('--json', 'print one line of JSON')
  .action(({ json }: { json?: boolean }) =>
    withExistingPlatform(async (platform) => {
      const status = await readStatus(platform);
      console.log(json ? JSON.stringify(status) : statusText(status));
    }),
  );
