import { destination, type Logger, pino, stdTimeFunctions } from 'pino';
import { messageOf, UnavailableError } from './errors.ts';

export type Log = Logger;

/**
 * HTTP clients attach whole requests to their errors, with credentials and coordinates, so log only the message and
 * stack.
 */
function describeError(error: unknown): { message: string; stack?: string } {
  const isFault = error instanceof Error && !(error instanceof UnavailableError);
  // JSON.parse quotes the text that it failed on.
  if (error instanceof SyntaxError) return { message: 'SyntaxError', stack: error.stack?.replace(error.message, '') };
  return { message: messageOf(error), stack: isFault ? error.stack : undefined };
}

/** JSON lines on standard error. Pass an error as `err`. Never log a position, a place's name or a secret. */
export function createLog(level: string): Log {
  const stream = destination({ dest: 2, sync: true });
  // A full disk or a closed pipe must not stop the work.
  stream.on('error', () => {});
  return pino(
    {
      level,
      base: { pid: process.pid },
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
    },
    stream,
  );
}
