import { latestCheckinId, recordReveal, traceCheckin } from '@sojourn/operations';
import { InputError, NotFoundError } from '@sojourn/runtime/errors';
import { Command } from 'commander';
import { withExistingPlatform } from '../existing-platform.ts';
import { chosenPerson, GROUP_OPTION, PERSON_OPTION, type PersonOptions } from '../person-options.ts';
import { fieldsText } from '../replay/lines.ts';
import { traceFields } from '../trace/moments.ts';

export const command = new Command('trace')
  .description('show one check-in’s path, from its first fix to each attempt at delivery')
  .argument('[checkin]', 'its id, as the API and webhooks give it; for a person, their latest by default')
  .option(...GROUP_OPTION)
  .option(...PERSON_OPTION)
  .option('--reveal', 'show coordinates, the place’s name and what destinations answered; the asking is logged')
  .option('--json', 'print a line of JSON for each moment')
  .action(
    (
      given: string | undefined,
      { reveal = false, json, ...who }: PersonOptions & { reveal?: boolean; json?: boolean },
    ) =>
      withExistingPlatform(async (platform) => {
        const person = await chosenPerson(platform.store, who);
        const id = given ?? (person && (await latestCheckinId(platform.store, person.id)));
        if (id === undefined) throw new InputError('Give a check-in’s id, or --group and --person.');
        const trace = await traceCheckin(platform, id);
        if (person && person.id !== trace.userId) throw new NotFoundError('check-in');
        if (reveal) await recordReveal(platform, { tool: 'trace', userId: trace.userId });
        for (const fields of traceFields(trace, reveal)) {
          process.stdout.write(`${json ? JSON.stringify(fields) : fieldsText(fields)}\n`);
        }
      }),
  );
