import { z } from 'zod';
import { permittedAddress } from '../address.ts';
import { SendFailure } from '../failure.ts';
import { hostField, portField, secretField, textField } from '../fields.ts';
import type { AttemptContext, Connection, Kind } from '../port.ts';
import { buttonsFor } from '../questions.ts';
import { IMPLICIT_TLS_PORT, type MailServer, operatorMailServer, SUBMISSION_PORT, sendMail } from '../smtp.ts';
import { oneLine, shortened } from '../template.ts';

const SUBJECT_CHARACTERS = 100;

function addressField(): z.ZodType<string, string> {
  return z.string().trim().toLowerCase().max(254).regex(z.regexes.html5Email, 'must be one e-mail address');
}

const settings = z.strictObject({
  to: addressField().meta({ title: 'To', description: 'It gets nothing until its owner confirms.' }),
  host: hostField().optional().meta({ title: 'Mail server', description: "Leave it empty to use the operator's." }),
  port: portField().default(SUBMISSION_PORT).meta({ title: 'Port' }),
  from: addressField().optional().meta({ title: 'From', description: 'On your own server. The user name by default.' }),
  username: textField().optional().meta({ title: 'User name' }),
  password: secretField('Password'),
});
type Settings = z.infer<typeof settings>;

async function serverOf(connection: Connection<Settings>): Promise<MailServer> {
  const { to, host, port, from, username, password = '' } = connection.settings;
  if (!host) {
    const server = operatorMailServer(connection.env);
    if (!server) throw new SendFailure('not-sent', 'The operator must set SOJOURN_SMTP_URL and SOJOURN_MAIL_FROM.');
    return server;
  }
  return {
    host,
    address: await permittedAddress(connection, host, port),
    port,
    implicitTls: port === IMPLICIT_TLS_PORT,
    login: username ? { user: username, pass: password } : undefined,
    from: from ?? (username?.includes('@') ? username : to),
  };
}

async function transmit(connection: Connection<Settings>, mail?: Parameters<typeof sendMail>[2]): Promise<void> {
  await sendMail(await serverOf(connection), connection.timeoutMs, mail).catch((failure: SendFailure) => {
    // The user cannot fix the operator's password, so retry rather than ask them to reconnect, and hide the server's
    // reply.
    if (failure.outcome !== 'revoked' || connection.settings.host) throw failure;
    throw new SendFailure('not-sent', "The operator's mail server refused Sojourn's password.");
  });
}

function mailOf({ post: { event, text, link }, links }: AttemptContext): NonNullable<Parameters<typeof sendMail>[2]> {
  const { answers, confirm, unsubscribe } = links();
  if (event === 'confirmation') {
    const body = `${text}\n\nTo agree, open this link:\n${confirm}\n\nIf you do nothing, none will be sent.\n`;
    return { subject: 'Confirm check-in mails from Sojourn', text: body };
  }
  const parts = [
    text,
    link,
    ...(answers ? buttonsFor(answers).map(({ label, url }) => `${label}: ${url}`) : []),
    answers?.credit,
    `To stop these mails: ${unsubscribe}`,
  ];
  return {
    subject: shortened(oneLine(text.split('\n', 1)[0] ?? ''), SUBJECT_CHARACTERS),
    text: `${parts.filter(Boolean).join('\n\n')}\n`,
    headers: {
      'List-Unsubscribe': { prepared: true, value: `<${unsubscribe}>` },
      'List-Unsubscribe-Post': 'List-Unsubscribe=One-Click',
      'Auto-Submitted': 'auto-generated',
    },
  };
}

export const email: Kind<Settings> = {
  title: 'E-mail',
  description: 'A mail on arrival, to you or to someone who has agreed to it.',
  settings,
  addressFields: ['to', 'host'],
  operatorKeys: ({ host }) => (host ? [] : ['SOJOURN_SMTP_URL', 'SOJOURN_MAIL_FROM']),
  usualAudience: "The recipient. Any address but your account's counts as another person.",
  audience: ({ to }, userEmail) =>
    to === userEmail
      ? { seenByOthers: false, words: 'Only you.' }
      : { seenByOthers: true, words: `Whoever reads ${to}.` },
  carriesTime: false,
  events: ['arrival', 'departure', 'question', 'notice', 'test', 'confirmation', 'missed'],
  departuresAreOptional: true,
  carriesNews: 'as-message',
  deduplicatesForMs: 0,
  defaultTemplate: '{{ name }} arrived at {{ place }} at {{ time }}.',
  host: ({ host, port }) => (host ? { field: 'host', target: { host, port } } : undefined),
  maxConnections: 8,
  recipient: ({ to }) => to,

  async send(attempt) {
    await transmit(attempt, {
      ...mailOf(attempt),
      to: attempt.settings.to,
      messageId: `<${attempt.key}@sojourn.invalid>`,
    });
    return {};
  },

  verify: (connection) => transmit(connection),
};
