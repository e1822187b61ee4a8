import { SECOND } from '@sojourn/core/time';
import { operatorMailServer, sendMail } from '@sojourn/destinations/smtp';
import type { Platform } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';

const TIMEOUT_MS = 15 * SECOND;

export function isMailConfigured({ config }: Pick<Platform, 'config'>): boolean {
  return operatorMailServer(config.env) !== undefined;
}

/** Sends one mail through the operator's server at once, with no retry. It throws where the server did not take it. */
export async function sendSystemMail(
  { config }: Pick<Platform, 'config'>,
  mail: { to: string; subject: string; text: string },
): Promise<void> {
  const server = operatorMailServer(config.env);
  if (!server) throw new ConflictError('Mail needs the operator to set SOJOURN_SMTP_URL and SOJOURN_MAIL_FROM.');
  await sendMail(server, TIMEOUT_MS, mail);
}
