import { InputError } from '@sojourn/runtime/errors';
import type { Command } from 'commander';
import type { z } from 'zod';

function flagOf(cap: PropertyKey | undefined): string {
  return `--${String(cap).replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** Gives the command an option for each cap. */
export function withCapOptions(command: Command, changes: z.ZodObject): Command {
  for (const cap of Object.keys(changes.shape)) command.option(`${flagOf(cap)} <most>`, 'a number, or "default"');
  return command;
}

export function readCapOptions<Changes>(changes: z.ZodType<Changes>, given: Record<string, string>): Changes {
  const numbers = Object.entries(given).map(([cap, text]) => [
    cap,
    text === 'default' ? null : Number(text.trim() || 'none'),
  ]);
  const { data, error } = changes.safeParse(Object.fromEntries(numbers));
  if (!error) return data;
  const [issue] = error.issues;
  throw new InputError(`${flagOf(issue?.path[0])} ${issue?.message}, or "default".`);
}
