/** An error that the user or operator can fix. Its message is shown to them whole, with no stack. */
export class InputError extends Error {
  /** The request field, option or setting at fault. */
  readonly field: string | undefined;

  constructor(message: string, options: ErrorOptions & { field?: string } = {}) {
    super(message, options);
    this.field = options.field;
  }
}

/** The thing does not exist, or belongs to someone else: callers must not be able to tell which. */
export class NotFoundError extends InputError {
  constructor(what: string) {
    super(`There is no such ${what}.`);
  }
}

/** The caller may know of the thing, but lacks the role for this. */
export class ForbiddenError extends InputError {}

/** The request is well formed, but the present state forbids it. */
export class ConflictError extends InputError {}

/** The store or queue is down or full. The same work may succeed later, and a write may have happened. */
export class UnavailableError extends Error {}

/** For code that carries on past a lasting fault. An outage must still fail the work, so that it is tried again. */
export function rethrowOutage(error: unknown): undefined {
  if (error instanceof UnavailableError) throw error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
