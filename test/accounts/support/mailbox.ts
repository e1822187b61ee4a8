import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { until } from '../../support/wait.ts';

/** A real SMTP server, for the links that Sojourn mails. */
export async function startMailbox() {
  const mails = [];
  const smtp = new SMTPServer({
    authOptional: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    async onData(stream, { envelope }, done) {
      mails.push({ to: envelope.rcptTo[0].address, text: (await text(stream)).replaceAll('=\r\n', '') });
      done();
    },
  });
  await once(smtp.listen(0, '127.0.0.1'), 'listening');
  return {
    mails,
    env: {
      SOJOURN_SMTP_URL: `smtp://127.0.0.1:${smtp.server.address().port}`,
      SOJOURN_MAIL_FROM: 'sojourn@example.org',
    },
    linkFor: (to) => until(`a mail to ${to}`, () => mails.findLast((mail) => mail.to === to)?.text.match(/http\S+/)[0]),
    close: () => new Promise((done) => smtp.close(done)),
  };
}
