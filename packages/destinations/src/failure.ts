import { PrivateAddressError } from '@sojourn/runtime/host-guard';

/** All but `unknown` promise that nothing was posted. */
export const FAILURE_OUTCOMES = ['not-sent', 'rate-limited', 'expired', 'revoked', 'refused', 'unknown'] as const;
export type FailureOutcome = (typeof FAILURE_OUTCOMES)[number];

const MAX_MESSAGE_CHARACTERS = 300;
const HANDSHAKE_FAULT = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|WRONG_VERSION_NUMBER/;

/** Its message is shown to the user. */
export class SendFailure extends Error {
  readonly outcome: FailureOutcome;
  /** When the destination says to come back. */
  readonly retryAt: number | undefined;

  constructor(outcome: FailureOutcome, message: string, retryAt?: number) {
    super(message.slice(0, MAX_MESSAGE_CHARACTERS));
    this.outcome = outcome;
    this.retryAt = Number.isFinite(retryAt) ? retryAt : undefined;
  }
}

/** Sojourn's own fault. The destination has done nothing wrong, so it is tried again at once. */
export class OwnFault extends SendFailure {}

/** The error and those beneath it: clients wrap the one that says what happened. */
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
    ({ syscall, code }) => syscall === 'connect' || syscall === 'getaddrinfo' || HANDSHAKE_FAULT.test(String(code)),
  );
  if (unopened) return new SendFailure('not-sent', `The server could not be reached (${unopened.code}).`);
  const wasCut = causes.some(({ code }) => code === 'ECONNRESET' || code === 'EPIPE');
  // A busy process can send on a kept connection before it notices that the server has closed it.
  const wasKept = (error as { request?: { reusedSocket?: boolean } }).request?.reusedSocket;
  if (wasCut && wasKept) return new OwnFault('unknown', 'A connection that had been kept open was closed.');
  return new SendFailure('unknown', wasCut ? 'The server cut the connection.' : 'No whole answer came in time.');
}

/** For steps before the post itself: whatever becomes of them, nothing has been posted. */
export async function beforePosting<Result>(step: Promise<Result>): Promise<Result> {
  try {
    return await step;
  } catch (error) {
    const failure = error instanceof SendFailure ? error : connectionFailure(error);
    throw failure.outcome === 'unknown' ? new SendFailure('not-sent', failure.message) : failure;
  }
}
