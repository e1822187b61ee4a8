import { requireAccount } from '@sojourn/accounts';
import { DAY, HOUR, MINUTE } from '@sojourn/core/time';
import { type ReplayWindow, recordReveal, replayLog } from '@sojourn/operations';
import type { Platform } from '@sojourn/platform';
import { systemClock } from '@sojourn/runtime/clock';
import { InputError } from '@sojourn/runtime/errors';
import { isLogged } from '@sojourn/tracking';
import { Command, InvalidArgumentError } from 'commander';
import { z } from 'zod';
import { withExistingPlatform } from '../existing-platform.ts';
import { counted, printLine } from '../output.ts';
import { chosenPerson, GROUP_OPTION, PERSON_OPTION, type PersonOptions } from '../person-options.ts';
import { eventFields, fieldsText } from '../replay/lines.ts';
import { SavedCase } from '../replay/saved-case.ts';

interface ReplayOptions extends Omit<ReplayWindow, 'userId'>, PersonOptions {
  user?: string;
  differences?: boolean;
  save?: string;
  reveal?: boolean;
  json?: boolean;
}

const UNITS: Record<string, number> = { m: MINUTE, h: HOUR, d: DAY };

function parseTime(text: string): number {
  const [, count, unit = ''] = /^(\d+)([mhd])$/.exec(text) ?? [];
  if (count) return systemClock.now() - Number(count) * (UNITS[unit] ?? 0);
  if (z.iso.datetime({ offset: true }).safeParse(text).success) return Date.parse(text);
  throw new InvalidArgumentError('Give a time with its zone, such as 2026-03-04T09:00:00Z, or an age: 30m, 6h, 2d.');
}

function parseSequence(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number.');
}

export const command = new Command('replay')
  .description('run the retained fixes through today’s decision and places; nothing is changed or delivered')
  .option('--user <email>', 'one user, by address or id, in place of all')
  .option(...GROUP_OPTION)
  .option(...PERSON_OPTION)
  .option('--from <time>', 'when processed: a time with its zone, or an age such as 6h', parseTime)
  .option('--to <time>', 'likewise', parseTime)
  .option('--from-sequence <number>', 'the first entry of the log', parseSequence)
  .option('--to-sequence <number>', 'the last entry of the log', parseSequence)
  .option('--differences', 'print only how the result differs from what was recorded')
  .option('--save <folder>', 'save the user’s window as files for detect, moved to other coordinates')
  .option('--reveal', 'show coordinates and place names; the asking is logged')
  .option('--json', 'print a line of JSON for each')
  .action((options: ReplayOptions) => {
    const { from = 0, to = Infinity, fromSequence = 0, toSequence = Infinity } = options;
    if (from > to || fromSequence > toSequence) throw new InputError('The window ends before it starts.');
    if (options.user && (options.person ?? options.group)) throw new InputError('Give --user or --person, not both.');
    if (options.save && !options.user && !options.person) throw new InputError('--save needs --user or --person.');
    return withExistingPlatform((platform) => replay(platform, options));
  });

async function replay(platform: Platform, options: ReplayOptions): Promise<void> {
  const user = await (options.user === undefined
    ? chosenPerson(platform.store, options)
    : requireAccount(platform.store, options.user));
  const userId = user?.id;
  if (user && !isLogged(platform.queue.log, user))
    console.error('This user keeps less history than the log would, so is not logged.');
  if (options.reveal) await recordReveal(platform, { tool: 'replay', userId });
  // The shape of a day can be recognised wherever it is put.
  if (options.save) await recordReveal(platform, { tool: 'replay --save', userId });
  const saved = options.save ? new SavedCase(options.save) : undefined;
  const total = { step: 0, gap: 0, difference: 0 };
  for await (const event of replayLog(platform, { ...options, userId })) {
    total[event.kind]++;
    if (event.kind === 'step') {
      const isSetAside = event.fix?.private && event.decisions.some(({ kind }) => kind === 'set-aside');
      if (event.fix && !isSetAside) saved?.add(event.fix, event.rules);
      if (options.differences) continue;
    }
    const fields = eventFields(event, options.reveal === true);
    await printLine(options.json ? JSON.stringify(fields) : fieldsText(fields));
  }
  saved?.close();
  const gaps = total.gap > 0 ? `, and ${counted(total.gap, 'gap', 'gaps')} that could not be replayed` : '';
  console.error(
    `${counted(total.step, 'step', 'steps')}, ${counted(total.difference, 'difference', 'differences')}${gaps}`,
  );
  if (saved) console.error(`Saved for: sojourn detect --places ${saved.placesPath} ${saved.tracePath}`);
}
