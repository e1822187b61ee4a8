import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { newAccount } from './account.ts';

const refusal = (responseCode, words) => Object.assign(new Error(words), { responseCode });
const REPLIES = { limit: refusal(451, 'Too many messages, try later'), refusal: refusal(550, 'Message rejected') };

function mailOf(raw) {
  const split = raw.indexOf('\r\n\r\n');
  const [head, body] = [raw.slice(0, split).replace(/\r\n[ \t]+/g, ' '), raw.slice(split + 4)];
  const unquoted = () =>
    body.replaceAll('=\r\n', '').replace(/=([0-9A-F]{2})/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  const headers = Object.fromEntries(head.split('\r\n').map((line) => /^([^:]+): ?(.*)$/.exec(line).slice(1)));
  return { headers, text: headers['Content-Transfer-Encoding'] === 'quoted-printable' ? unquoted() : body };
}

/**
 * An SMTP server that can fall silent, or refuse one mailbox's mail once it has it, which Mailpit cannot. Each account
 * is the mailbox `address`, and can also sign in to send.
 */
export async function startSmtp() {
  const accounts = new Set();
  const byAddress = new Map();
  const server = new SMTPServer({
    authOptional: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth({ username, password }, _session, done) {
      const isGood = [...accounts].some(({ id, token, revoked }) => id === username && token === password && !revoked);
      done(isGood ? null : refusal(535, 'Bad credentials'), { user: username });
    },
    async onData(stream, { envelope }, done) {
      const raw = await text(stream).catch(() => null);
      if (raw === null) return;
      const mail = { ...mailOf(raw), recipients: envelope.rcptTo.map(({ address }) => address) };
      const account = byAddress.get(mail.recipients[0]);
      if (mail.headers.Subject.startsWith('Confirm')) return done(void account.confirmations.push(mail));
      done(await account.receive(() => void account.posts.push(mail), REPLIES));
    },
  }).on('error', () => {});
  server.listen(0, '127.0.0.1');
  await once(server.server, 'listening');
  const { port } = server.server.address();
  return {
    port,
    env: { SOJOURN_SMTP_URL: `smtp://127.0.0.1:${port}`, SOJOURN_MAIL_FROM: 'Sojourn <sojourn@example.org>' },
    open(address) {
      const account = Object.assign(newAccount(), { confirmations: [] });
      account.address = address ?? `${account.id}@example.org`;
      accounts.add(account);
      byAddress.set(account.address, account);
      return account;
    },
    settings: ({ id, token, address }) => ({ to: address, host: '127.0.0.1', port, username: id, password: token }),
    close: () => new Promise((done) => server.close(done)),
  };
}
