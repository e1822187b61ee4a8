import { SECOND } from '@sojourn/core/time';
import { operatorMailServer, sendMail } from '@sojourn/destinations/smtp';
import type { Config } from '@sojourn/runtime/config';
import { messageOf } from '@sojourn/runtime/errors';
import { attempt, type Finding, ok, problem, warning } from './finding.ts';

const TIMEOUT_MS = 8 * SECOND;
const CHECK = 'public-url';

/** Asks as a phone with no password would. A proxy that passes only phones' routes passes this too. */
async function reachCollector(publicUrl: string): Promise<Finding> {
  const remedy = 'Check its DNS and certificate, and that the proxy passes /ingest/ to a collector.';
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const reply = await fetch(`${publicUrl}/ingest/owntracks`, { method: 'POST', redirect: 'manual', signal });
    await reply.body?.cancel();
    const isOurs = reply.status === 401 && reply.headers.get('content-type')?.includes('json');
    if (isOurs) return ok(CHECK, `A collector answers at ${publicUrl}.`);
    return problem(CHECK, `${publicUrl}/ingest/ answers ${reply.status}, and not as a collector does.`, remedy);
  } catch (error) {
    // Some routers do not let a machine reach its own outside address.
    const why = messageOf((error as Error).cause ?? error);
    return warning(CHECK, `${publicUrl} cannot be reached from this machine: ${why}.`, remedy);
  }
}

export async function checkPublicUrl({ env, publicUrl }: Config): Promise<Finding[]> {
  const remedy = 'Set SOJOURN_PUBLIC_URL to an https:// address that phones can reach.';
  if (!env.SOJOURN_PUBLIC_URL?.trim()) return [warning(CHECK, `Set-up links will lead to ${publicUrl}.`, remedy)];
  const findings = [await reachCollector(publicUrl)];
  if (publicUrl.startsWith('http:')) findings.push(warning(CHECK, 'Positions travel to it unencrypted.', remedy));
  return findings;
}

export function checkMail({ env }: Config): Promise<Finding[]> {
  return attempt('mail', 'Check the host, port and password in SOJOURN_SMTP_URL.', async () => {
    const server = operatorMailServer(env);
    if (server) {
      await sendMail(server, TIMEOUT_MS);
      return ok('mail', `${server.host} accepts Sojourn. No mail was sent.`);
    }
    const isHalfSet = env.SOJOURN_SMTP_URL?.trim() || env.SOJOURN_MAIL_FROM?.trim();
    const remedy = 'Set both SOJOURN_SMTP_URL and SOJOURN_MAIL_FROM.';
    return (isHalfSet ? problem : warning)('mail', 'Sojourn sends no mail of its own.', remedy);
  });
}
