import createClient from 'openapi-fetch';
import type { components, paths } from './schema.d.ts';

/** The replies that the API names, such as `Schemas['Place']`. */
export type Schemas = components['schemas'];

export const api = createClient<paths>();

/** A group has the routes of a user's destinations and deliveries, beneath its own path. This client calls those. */
export function apiWithin(groupId: string): typeof api {
  class GroupRequest extends Request {
    constructor(url: RequestInfo | URL, init?: RequestInit) {
      super(String(url).replace('/api/v1/', `/api/v1/groups/${groupId}/`), init);
    }
  }
  return createClient<paths>({ Request: GroupRequest });
}

/** A refusal, in words fit to show. Its status is 0 where the server was not reached. */
export class ApiError extends Error {
  readonly status: number;
  readonly field: string | undefined;

  constructor(status: number, { message, field }: { message: string; field?: string }) {
    super(message);
    this.status = status;
    this.field = field;
  }
}

/** Gives the body of a reply, or throws an `ApiError`: `await body(api.GET('/api/v1/me'))`. */
export async function body<Data>(
  request: Promise<{ data?: Data; error?: unknown; response: Response }>,
): Promise<Exclude<Data, undefined>> {
  const { data, error, response } = await request.catch((cause: Error) => {
    if (cause.name === 'AbortError') throw cause;
    throw new ApiError(0, { message: 'Sojourn cannot be reached. Check your connection.' });
  });
  if (response.ok) return data as Exclude<Data, undefined>;
  // A proxy in between answers in its own way.
  const { message = `The server answered with error ${response.status}.`, field } = Object(error);
  throw new ApiError(response.status, { message, field });
}
