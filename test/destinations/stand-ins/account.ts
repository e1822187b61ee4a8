import { randomUUID } from 'node:crypto';

export const never = () => new Promise(() => {});

/**
 * One person's account at a stand-in. `fault` is what meets their next post: `limit`, `refusal`, `hang-before` or
 * `hang-after` the write, or `error-after` it. With `revoked` set, their credentials are refused. An
 * `outage` is the reply to all their requests over HTTP.
 */
export function newAccount() {
  const account = { id: randomUUID().replaceAll('-', ''), posts: [], writes: 0, fault: undefined, revoked: false };
  account.token = `token-${account.id}`;
  /** Runs `write` unless the fault comes first. `replies` has the service's own answer to each fault. */
  account.receive = async (write, replies) => {
    const { fault } = account;
    account.fault = undefined;
    account.writes++;
    if (fault === 'hang-before') return never();
    if (fault === 'limit' || fault === 'refusal') return replies[fault];
    const reply = await write();
    if (fault === 'error-after') return { status: 500, body: {} };
    return fault === 'hang-after' ? never() : reply;
  };
  return account;
}
