import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { until } from './wait.ts';

/** A real SMTP server, which keeps every mail however often it comes. `beforeReply` runs once a mail is kept. */
export async function startMailbox() {
  const mailbox = { mails: [], beforeReply: () => {} };
  const server = new SMTPServer({
    authOptional: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 100,
    async onData(stream, { envelope }, done) {
      // A sender that is killed halfway has sent no mail.
      const source = await text(stream).catch(() => null);
      if (source === null) return;
      mailbox.mails.push({
        text: source.replaceAll('=\r\n', ''),
        to: envelope.rcptTo[0].address,
        subject: /^Subject: (.*)$/m.exec(source)?.[1],
      });
      await mailbox.beforeReply();
      done();
    },
  }).on('error', () => {});
  const listening = server.listen(0, '127.0.0.1');
  await once(listening, 'listening');
  return Object.assign(mailbox, {
    env: { SOJOURN_SMTP_URL: `smtp://127.0.0.1:${listening.address().port}`, SOJOURN_MAIL_FROM: 'sojourn@example.org' },
    linkFor: (to) =>
      until(`a mail to ${to}`, () => mailbox.mails.findLast((mail) => mail.to === to)?.text.match(/http\S+/)[0]),
    dispose: () => new Promise((done) => server.close(done)),
  });
}
