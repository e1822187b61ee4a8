import { InputError } from '@sojourn/runtime/errors';
import { jsonLimitExceeded } from '@sojourn/runtime/json-size';
import { nextSlice } from '@sojourn/runtime/time-slices';
import type { FastifyInstance, FastifyRequest, FastifySchemaCompiler } from 'fastify';
import { z } from 'zod';
import { validationMessage } from './validation-messages.ts';

// For every schema, as packages also check parts of a request, such as a destination's settings.
z.config({ localeError: validationMessage });

/** Room for the largest polygon, or the longest lists of ids, with indentation. */
export const BODY_BYTES = 2 * 1024 * 1024;
const BODY_VALUES = 65_000;

/** For a route that takes many places. It must check them a slice at a time. */
export const BULK_BODY = { bodyLimit: 8 * 1024 * 1024, config: { costly: true, bodyValues: 1_000_000 } };

/** Zod otherwise lists every fault of a body, which takes far longer than reading it. Only the first is reported. */
const FIRST_FAULT: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

/** Throws an `InputError` that names the field at fault: one within `path`, or else `whole`. */
export function validated<Output>(
  schema: z.ZodType<Output>,
  value: unknown,
  whole: string,
  path: PropertyKey[] = [],
): Output {
  const result = schema.safeParse(value, FIRST_FAULT);
  if (result.success) return result.data;
  const issue = result.error.issues[0] as z.core.$ZodIssue;
  const unknownKeys = issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [];
  const field = [...path, ...issue.path, ...unknownKeys].join('.') || whole;
  throw new InputError(`${field}: ${issue.message}`, { field });
}

/** Runs a check of one of a body's `items`, and puts its position before the field at fault. */
export function asItem<Result>(index: number, check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`items.${index}.${error.message}`, { field: `items.${index}.${error.field}` });
  }
}

export const validatorCompiler: FastifySchemaCompiler<z.ZodType> =
  ({ schema, httpPart = 'body' }) =>
  (value) => {
    try {
      return { value: validated(schema, value, httpPart) };
    } catch (error) {
      return { error: error as Error };
    }
  };

/** The key under which the request's work is time-sliced and limited: the user, or else the client's address. */
export function ownerOf(request: FastifyRequest): string {
  return request.user?.id ?? request.ip;
}

/** Parses each JSON body in a time slice of its sender, and refuses one that would be slow to parse. */
export function parseBoundedJson(api: FastifyInstance): void {
  const parse = api.getDefaultJsonParser('error', 'error');
  api.addContentTypeParser<string>(
    'application/json',
    { parseAs: 'string' },
    async (request: FastifyRequest, text: string) => {
      await nextSlice(ownerOf(request));
      const excess = jsonLimitExceeded(text, request.routeOptions.config.bodyValues ?? BODY_VALUES);
      if (excess) throw new InputError(`body: ${excess}`, { field: 'body' });
      return new Promise((resolve, reject) =>
        parse(request, text, (error, body) => (error ? reject(error) : resolve(body))),
      );
    },
  );
}
