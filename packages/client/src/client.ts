import createFetchClient, { type Client as FetchClient } from 'openapi-fetch';
import type { components, paths } from './schema.ts';

/** The objects that the API names, such as `Schemas['Place']`. */
export type Schemas = components['schemas'];

export type Client = FetchClient<paths>;

export interface ClientOptions {
  /** The server's address, without `/api/v1`. */
  url: string;
  /** A user's API token, a group's key or a device's token. */
  token: string;
  fetch?: (request: Request) => Promise<Response>;
}

/** Has `GET`, `POST` and so on, which take any path of the API. Each gives `{ data, error, response }`. */
export function createClient({ url, token, fetch }: ClientOptions): Client {
  return createFetchClient<paths>({
    baseUrl: url,
    headers: { authorization: `Bearer ${token}` },
    bodySerializer: (body: unknown) => (body instanceof Blob ? body : JSON.stringify(body)),
    fetch,
  });
}

/** A reply that was not a success. */
export class SojournError extends Error {
  override readonly name = 'SojournError';
  readonly status: number;
  /** The field at fault, such as `items.3.radius`. */
  readonly field: string | undefined;
  /** How long to wait before sending the request again, where the server says. */
  readonly retryAfterSeconds: number | undefined;

  constructor({ status, headers }: Response, problem: Partial<Schemas['Problem']>) {
    // A proxy in between answers in its own way.
    super(problem.message ?? `The server answered with error ${status}.`);
    this.status = status;
    this.field = problem.field;
    this.retryAfterSeconds = Number(headers.get('retry-after')) || undefined;
  }
}

/** Gives the body of a success, or throws a `SojournError`: `await unwrap(client.GET('/api/v1/me'))`. */
export async function unwrap<Data>(
  request: Promise<{ data?: Data; error?: unknown; response: Response }>,
): Promise<Exclude<Data, undefined>> {
  const { data, error, response } = await request;
  if (!response.ok) throw new SojournError(response, Object(error));
  return data as Exclude<Data, undefined>;
}
