import { readdirSync, readFileSync } from 'node:fs';
import { InputError, UnavailableError } from '@sojourn/runtime/errors';
import { Command } from 'commander';

const COMMANDS = new URL('./commands/', import.meta.url);
const PACKAGE = new URL('../../../package.json', import.meta.url);

/** Each file in `commands` is the command of its name. Only the one asked for is loaded, so that it starts fast. */
async function loadCommands(wanted: string | undefined): Promise<Command[]> {
  const files = readdirSync(COMMANDS);
  const needed = files.includes(`${wanted}.js`) ? [`${wanted}.js`] : files;
  return Promise.all(needed.map(async (file) => (await import(new URL(file, COMMANDS).href)).command));
}

// A reader such as `head` may close the pipe once it has seen enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit(0);
});

const { version, description } = JSON.parse(readFileSync(PACKAGE, 'utf8'));
const program = new Command('sojourn').version(version).description(description);
try {
  for (const command of await loadCommands(process.argv[2])) program.addCommand(command);
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof InputError || error instanceof UnavailableError)) throw error;
  process.stderr.write(`sojourn: ${error.message}\n`, () => process.exit(1));
}
