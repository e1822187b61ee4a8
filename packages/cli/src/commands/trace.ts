import { recordReveal, traceCheckin } from '@sojourn/operations';
import { Command } from 'commander';
import { withExistingPlatform } from '../existing-platform.ts';
import { fieldsText } from '../replay/lines.ts';
import { traceFields } from '../trace/moments.ts';

export const command = new Command('trace')
  .description('show one check-in’s path, from its first fix to each attempt at delivery')
  .argument('<checkin>', 'its id, as the API and webhooks give it')
  .option('--reveal', 'show coordinates, the place’s name and what destinations answered; the asking is logged')
  .option('--json', 'print a line of JSON for each moment')
  .action((id: string, { reveal = false, json }: { reveal?: boolean; json?: boolean }) =>
    withExistingPlatform(async (platform) => {
      const trace = await traceCheckin(platform, id);
      if (reveal) await recordReveal(platform, { tool: 'trace', userId: trace.userId });
      for (const fields of traceFields(trace, reveal)) {
        process.stdout.write(`${json ? JSON.stringify(fields) : fieldsText(fields)}\n`);
      }
    }),
  );
