import {
  type DeadLetterSummary,
  dropDeadLetter,
  eachDeadLetter,
  findDeadLetter,
  retryDeadLetter,
  revealDeadLetter,
  summaryOf,
} from '@sojourn/domain/operations/dead-letter-tools';
import type { DeadLetter } from '@sojourn/domain/operations/tables';
import type { Platform } from '@sojourn/domain/platform';
import { InputError } from '@sojourn/runtime/errors';
import type { Row } from '@sojourn/store/table';
import { Command } from 'commander';
import { withExistingPlatform } from '../status/existing.ts';

function describe({ id, queue, fixes, failedAt, error, retryable }: DeadLetterSummary): string {
  const kept = retryable ? `${fixes} ${fixes === 1 ? 'fix' : 'fixes'}` : 'message not kept';
  return `${id}  ${failedAt}  ${queue}  ${kept}\n  ${error}`;
}

const list = new Command('list')
  .description('list them, with their errors')
  .option('--json', 'print a line of JSON for each')
  .action(({ json }: { json?: boolean }) =>
    withExistingPlatform(async ({ store }) => {
      let count = 0;
      for await (const row of eachDeadLetter(store)) {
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
      const row = await findDeadLetter(platform.store, id);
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
  suits(letter: DeadLetter): boolean;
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
        const named = await Promise.all([...new Set(ids)].map((id) => findDeadLetter(platform.store, id)));
        const startedAt = Date.now();
        const counts = { done: 0, left: 0 };
        for await (const row of all ? eachDeadLetter(platform.store) : named) {
          // One that has failed again since this began is not gone round a second time.
          const isLeft = all && (!suits(row.value) || row.value.keptFrom > startedAt);
          if (!isLeft) await apply(platform, row);
          counts[isLeft ? 'left' : 'done']++;
        }
        console.log(`${done} ${counts.done}${counts.left > 0 ? `, and left ${counts.left}` : ''}.`);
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
      suits: ({ body }) => body !== null,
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
