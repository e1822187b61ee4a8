import { PrivateAddressError } from '@sojourn/runtime/host-guard';

/** All but `unknown` promise that nothing was posted. */
export const FAILURE_OUTCOMES = ['not-sent', 'rate-limited', 'expired', 'revoked', 'refused', 'unknown'] as const;
export type FailureOutcome = (typeof FAILURE_OUTCOMES)[number];

const MAX_MESSAGE_CHARACTERS = 300;
const TLS_HANDSHAKE_ERROR = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|WRONG_VERSION_NUMBER/;

/** Its message is shown to the user. */
export class SendFailure extends Error {
  readonly outcome: FailureOutcome;
  /** When to retry, if the destination says. */
  readonly retryAt: number | undefined;

  constructor(outcome: FailureOutcome, message: string, retryAt?: number) {
    super(message.slice(0, MAX_MESSAGE_CHARACTERS));
    this.outcome = outcome;
    this.retryAt = Number.isFinite(retryAt) ? retryAt : undefined;
  }
}

/** A failure on Sojourn's side. It does not count against the destination, so the retry comes at once. */
export class LocalFailure extends SendFailure {}

/** The error and its chain of causes, since clients wrap the system error that says what happened. */
function causesOf(error: unknown): NodeJS.ErrnoException[] {
  if (!(error instanceof Error)) return [];
  return [error, ...causesOf(error instanceof AggregateError ? error.errors[0] : error.cause)];
}

/** For an exchange that ended with no answer. Only a connection that never opened proves that nothing was sent. */
export function connectionFailure(error: unknown): SendFailure {
  const causes = causesOf(error);
  const forbidden = causes.find((cause) => cause instanceof PrivateAddressError);
  if (forbidden) return new SendFailure('not-sent', forbidden.message);
  const unopened = causes.find(
    ({ syscall, code }) => syscall === 'connect' || syscall === 'getaddrinfo' || TLS_HANDSHAKE_ERROR.test(String(code)),
  );
  if (unopened) return new SendFailure('not-sent', `The server could not be reached (${unopened.code}).`);
  const wasReset = causes.some(({ code }) => code === 'ECONNRESET' || code === 'EPIPE');
  // A busy process can send on a kept-alive connection before it notices that the server has closed it.
  const wasReused = (error as { request?: { reusedSocket?: boolean } }).request?.reusedSocket;
  if (wasReset && wasReused) return new LocalFailure('unknown', 'A connection that had been kept open was closed.');
  return new SendFailure('unknown', wasReset ? 'The server cut the connection.' : 'No whole answer came in time.');
}

/** Wraps a step that comes before the post, so that its failure counts as `not-sent`, never as `unknown`. */
export async function beforePosting<Result>(step: Promise<Result>): Promise<Result> {
  try {
    return await step;
  } catch (error) {
    const failure = error instanceof SendFailure ? error : connectionFailure(error);
    throw failure.outcome === 'unknown' ? new SendFailure('not-sent', failure.message) : failure;
  }
}
