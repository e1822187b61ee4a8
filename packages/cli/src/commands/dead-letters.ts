import {
  type DeadLetterSummary,
  dropDeadLetter,
  eachDeadLetter,
  findDeadLetter,
  retryDeadLetter,
  revealDeadLetter,
  summaryOf,
} from '@sojourn/operations';
import type { Platform } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import type { Row } from '@sojourn/store';
import type { DeadLetter } from '@sojourn/tracking';
import { Command } from 'commander';
import { withExistingPlatform } from '../existing-platform.ts';
import { counted } from '../output.ts';

function describe({ id, queue, fixes, failedAt, error, retryable }: DeadLetterSummary): string {
  const kept = retryable ? counted(fixes, 'fix', 'fixes') : 'message not kept';
  return `${id}  ${failedAt}  ${queue}  ${kept}\n  ${error}`;
}

const list = new Command('list')
  .description('list them, with their errors')
  .option('--json', 'print a line of JSON for each')
  .action(({ json }: { json?: boolean }) =>
    withExistingPlatform(async (platform) => {
      let count = 0;
      for await (const row of eachDeadLetter(platform)) {
        console.log(json ? JSON.stringify(summaryOf(row)) : describe(summaryOf(row)));
        count++;
      }
      if (count === 0) console.error('There are no dead letters.');
    }),
  );

const show = new Command('show')
  .description('show one')
  .argument('<id>')
  .option('--reveal', 'print the message too, which may hold coordinates; the asking is logged')
  .option('--json', 'print one line of JSON')
  .action((id: string, { reveal, json }: { reveal?: boolean; json?: boolean }) =>
    withExistingPlatform(async (platform) => {
      const row = await findDeadLetter(platform, id);
      const summary = summaryOf(row);
      const body = reveal ? await revealDeadLetter(platform, row, { tool: 'dead-letters' }) : undefined;
      const lines = [
        describe(summary),
        `User: ${summary.userId ?? 'unknown'}`,
        `Kept until: ${summary.expiresAt}`,
        body,
      ];
      console.log(json ? JSON.stringify({ ...summary, body }) : lines.filter(Boolean).join('\n'));
    }),
  );

interface Treatment {
  name: string;
  description: string;
  done: string;
  /** Which letters `--all` takes. */
  suits(letter: DeadLetterSummary): boolean;
  apply(platform: Platform, row: Row<DeadLetter>): Promise<void>;
}

function treating({ name, description, done, suits, apply }: Treatment): Command {
  return new Command(name)
    .description(description)
    .argument('[ids...]')
    .option('--all', 'every one')
    .action((ids: string[], { all = false }: { all?: boolean }) =>
      withExistingPlatform(async (platform) => {
        if (all === ids.length > 0) throw new InputError('Give either the ids of dead letters, or --all.');
        const letters: DeadLetterSummary[] = [];
        if (all) for await (const row of eachDeadLetter(platform)) letters.push(summaryOf(row));
        for (const id of new Set(ids)) letters.push(summaryOf(await findDeadLetter(platform, id)));
        // Oldest first, which keeps each user's fixes in order.
        const chosen = letters
          .filter((letter) => !all || suits(letter))
          .sort((a, b) => a.failedAt.localeCompare(b.failedAt));
        for (const { id } of chosen) await apply(platform, await findDeadLetter(platform, id));
        const left = letters.length - chosen.length;
        console.log(`${done} ${chosen.length}${left > 0 ? `, and left ${left} whose message was not kept` : ''}.`);
      }),
    );
}

export const command = new Command('dead-letters')
  .description('list, show, retry and drop messages that kept failing')
  .addCommand(list, { isDefault: true })
  .addCommand(show)
  .addCommand(
    treating({
      name: 'retry',
      description: 'put them back on their queues',
      done: 'Retried',
      suits: ({ retryable }) => retryable,
      apply: retryDeadLetter,
    }),
  )
  .addCommand(
    treating({
      name: 'drop',
      description: 'remove them for good',
      done: 'Dropped',
      suits: () => true,
      apply: ({ store }, row) => dropDeadLetter(store, row),
    }),
  );
