import { ConflictError, ForbiddenError, InputError, NotFoundError, UnavailableError } from '@sojourn/runtime/errors';
import type { Log } from '@sojourn/runtime/log';
import type { FastifyError, FastifyInstance } from 'fastify';
import { z } from 'zod';

export const problemSchema = z
  .object({
    message: z.string().describe('What went wrong, in words fit to show.'),
    field: z.string().optional().describe('The field at fault, such as `radius` or `hours.0.from`.'),
  })
  .meta({ id: 'Problem' });

type Problem = z.infer<typeof problemSchema> & { status: number };

/** A refusal that only makes sense over HTTP. */
export class HttpError extends Error {
  readonly statusCode: number;

  constructor(statusCode: number, message: string) {
    super(message);
    this.statusCode = statusCode;
  }
}

function statusOf(error: InputError): number {
  if (error instanceof NotFoundError) return 404;
  if (error instanceof ForbiddenError) return 403;
  return error instanceof ConflictError ? 409 : 400;
}

function problemOf(error: FastifyError): Problem {
  if (error instanceof InputError) return { status: statusOf(error), field: error.field, message: error.message };
  if (error instanceof UnavailableError) return { status: 503, message: 'Sojourn is busy or down. Try again shortly.' };
  if (error.statusCode && error.statusCode < 500) return { status: error.statusCode, message: error.message };
  return { status: 500, message: 'Something went wrong in Sojourn. The operator can find it in the log.' };
}

export function answerErrors(app: FastifyInstance, log: Log): void {
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const { status, ...problem } = problemOf(error);
    // The route's pattern, never the URL, which may hold a secret or a position.
    if (status >= 500) log.error({ err: error, route: request.routeOptions.url }, 'A request failed');
    if (status === 503) reply.header('retry-after', '5');
    return reply.code(status).type('application/json').send(JSON.stringify(problem));
  });
}
