import { causesOf, describeNetworkFault, neverConnected } from '@sojourn/runtime/network-fault';

/** All but `unknown` promise that nothing was posted. */
export const FAILURE_OUTCOMES = ['not-sent', 'rate-limited', 'expired', 'revoked', 'refused', 'unknown'] as const;
export type FailureOutcome = (typeof FAILURE_OUTCOMES)[number];

const MAX_MESSAGE_CHARACTERS = 300;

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

/** For an exchange that ended with no answer. Only a connection that never opened proves that nothing was sent. */
export function connectionFailure(error: unknown): SendFailure {
  if (neverConnected(error)) return new SendFailure('not-sent', describeNetworkFault(error));
  const wasReset = causesOf(error).some(({ code }) => code === 'ECONNRESET' || code === 'EPIPE');
  // A busy process can send on a kept-alive connection before it notices that the server has closed it.
  const wasReused = (error as { request?: { reusedSocket?: boolean } }).request?.reusedSocket;
  if (wasReset && wasReused) return new LocalFailure('unknown', 'A connection that had been kept open was closed.');
  return new SendFailure('unknown', describeNetworkFault(error));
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
