import { describeNetworkFault, socketError } from '@sojourn/runtime/network-fault';
import { type Environment, readSettings } from '@sojourn/runtime/settings';
import type { SendMailOptions } from 'nodemailer';
import type SMTPConnection from 'nodemailer/lib/smtp-connection';
import { z } from 'zod';
import { SendFailure } from './failure.ts';

export const IMPLICIT_TLS_PORT = 465;
export const SUBMISSION_PORT = 587;
/** The library's codes for a login, address or message that is not taken. */
const REFUSAL_CODES = ['EAUTH', 'EENVELOPE', 'EMESSAGE'];
const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/;

const SETTINGS = {
  SOJOURN_SMTP_URL: z.url({ protocol: /^smtps?$/, error: 'must look like smtp://USER:PASSWORD@HOST:587' }).optional(),
  SOJOURN_MAIL_FROM: z.string().regex(/\S@\S/, 'must be an e-mail address').optional(),
};

export interface MailServer {
  /** The name on its certificate. */
  host: string;
  /** The IP address to connect to, if the host has already been resolved and checked. */
  address?: string;
  port: number;
  implicitTls: boolean;
  login?: { user: string; pass: string };
  from: string;
}

export function operatorMailServer(env: Environment): MailServer | undefined {
  const { SOJOURN_SMTP_URL: given, SOJOURN_MAIL_FROM: from } = readSettings(SETTINGS, env);
  if (!given || !from) return undefined;
  const { protocol, hostname, port, username, password } = new URL(given);
  const implicitTls = protocol === 'smtps:' || Number(port) === IMPLICIT_TLS_PORT;
  return {
    host: hostname.replace(/^\[|\]$/g, ''),
    port: Number(port) || (implicitTls ? IMPLICIT_TLS_PORT : SUBMISSION_PORT),
    implicitTls,
    login: username ? { user: decodeURIComponent(username), pass: decodeURIComponent(password) } : undefined,
    from,
  };
}

/**
 * The library gives one error for a connection dropped before or after the message, so `handedOver` says which it was.
 */
function mailFailure(error: SMTPConnection.SMTPError, handedOver: boolean): SendFailure {
  const { code, responseCode, message } = error;
  const isRefusal = responseCode || REFUSAL_CODES.includes(code ?? '');
  const description = `The mail server failed${isRefusal ? `: ${message}` : `. ${describeNetworkFault(error)}`}`;
  if (responseCode && responseCode >= 400 && responseCode < 500) return new SendFailure('not-sent', description);
  if (code === 'EAUTH' || responseCode === 530) return new SendFailure('revoked', description);
  if (!handedOver) return new SendFailure('not-sent', description);
  return new SendFailure(responseCode && responseCode >= 500 ? 'refused' : 'unknown', description);
}

/** Sends one mail over a connection of its own. With no mail, it only connects and signs in. */
export async function sendMail(server: MailServer, timeoutMs: number, mail?: SendMailOptions): Promise<void> {
  const [{ default: Connection }, { default: Composer }] = await Promise.all([
    import('nodemailer/lib/smtp-connection'),
    import('nodemailer/lib/mail-composer'),
  ]);
  const { host, address = host, port, implicitTls, login, from } = server;
  const connection = new Connection({
    host: address,
    port,
    secure: implicitTls,
    // A password never crosses a network in the clear.
    requireTLS: login !== undefined && !LOOPBACK.test(address),
    tls: { host },
    ...(host !== address && { servername: host }),
  });
  let deadline: NodeJS.Timeout | undefined;
  const broken = new Promise<never>((_, reject) => {
    connection.on('error', reject).on('end', () => setImmediate(reject, socketError('ECONNRESET')));
    deadline = setTimeout(reject, timeoutMs, socketError('ETIMEDOUT'));
  });
  const step = (run: (done: (error?: Error | null) => void) => void): Promise<void> =>
    Promise.race([broken, new Promise<void>((resolve, reject) => run((error) => (error ? reject(error) : resolve())))]);

  let handedOver = false;
  try {
    await step((done) => connection.connect(done));
    if (login) await step((done) => connection.login(login, done));
    if (mail) {
      const message = new Composer({ ...mail, from }).compile();
      const body = await message.build();
      handedOver = true;
      await step((done) => connection.send(message.getEnvelope(), body, done));
    }
  } catch (error) {
    throw mailFailure(error as SMTPConnection.SMTPError, handedOver);
  } finally {
    clearTimeout(deadline);
    connection.close();
  }
}
