import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sendSystemMail } from '@sojourn/delivery';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { MAILPIT_LOGIN, startMailpit } from '../../infra/test-servers/mailpit.ts';
import { describeWith } from '../support/programs.ts';
import { until } from '../support/wait.ts';
import { linkIn, press, useWorld } from './world.ts';

async function api({ server }, path, options) {
  return (await fetch(`${server.url}/api/v1/${path}`, options)).json();
}

/** Oldest first, as Mailpit's parser reads them. */
async function mailsTo(mailpit, address) {
  const { messages } = await api(mailpit, `search?query=to:${address}`);
  const read = async ({ ID }) => ({
    ...(await api(mailpit, `message/${ID}`)),
    headers: await api(mailpit, `message/${ID}/headers`),
  });
  return Promise.all(messages.toReversed().map(read));
}

describeWith(['mailpit'], 'mail through Mailpit', () => {
  const [servers, env] = [{}, { SOJOURN_MAIL_FROM: 'Sojourn <sojourn@example.org>' }];
  beforeAll(async () => {
    [servers.own, servers.operator] = await Promise.all([startMailpit('starttls'), startMailpit('tls')]);
    const { port, folder } = servers.operator.server;
    const login = Object.values(MAILPIT_LOGIN).map(encodeURIComponent).join(':');
    env.SOJOURN_SMTP_URL = `smtps://${login}@127.0.0.1:${port}`;
    env.NODE_EXTRA_CA_CERTS = join(folder, 'trusted.pem');
    const certificates = Object.values(servers).map(({ certificate }) => readFileSync(certificate));
    writeFileSync(env.NODE_EXTRA_CA_CERTS, certificates.join(''));
  });
  afterAll(() => Promise.all(Object.values(servers).map(({ server }) => server.dispose())));
  const world = useWorld({ kinds: [], people: 7, injectors: 1, env });

  async function confirmed(whose, place) {
    const [person, mailpit] = [await world.person(place), servers[whose]];
    const own = whose === 'own' && { host: '127.0.0.1', port: mailpit.server.port, ...MAILPIT_LOGIN };
    const { id } = await person.post('destinations', { kind: 'email', to: person.email, ...own });
    const all = () => mailsTo(mailpit, person.email);
    await press(linkIn((await until('the confirmation', async () => (await all())[0])).Text, 'confirmations'));
    const destination = { destinationId: id };
    return { person, destination, path: `destinations/${id}`, mails: async () => (await all()).slice(1) };
  }

  async function fail(step, code) {
    const set = (triggers) => api(servers.own, 'chaos', { method: 'PUT', body: JSON.stringify(triggers) });
    await set({ [step]: { ErrorCode: code, Probability: 100 } });
    onTestFinished(() => set({}));
    return () => set({});
  }

  it.each([
    ['own', 'after STARTTLS', MAILPIT_LOGIN.username],
    ['operator', 'with TLS from the start', 'sojourn@example.org'],
  ])('sends through the %s server %s, and keeps a name as text', async (whose, _, from) => {
    const name = `Café 😀\r\nBcc: x@example.org\r\n.\r\n<b>`;
    const { person, destination, path, mails } = await confirmed(whose, { name });
    const { id, state, text } = await person.settled(await person.arrive(), destination);
    const [mail, ...others] = await mails();
    expect([state, others, text]).toEqual(['sent', [], expect.stringContaining(name.replaceAll('\r\n', ' '))]);
    expect(mail).toMatchObject({
      MessageID: `${id}@sojourn.invalid`,
      From: { Address: from },
      To: [{ Address: person.email }],
      Subject: expect.stringContaining('Café 😀 Bcc: x@example.org'),
      Text: expect.stringContaining(text),
      HTML: '',
      Username: MAILPIT_LOGIN.username,
      ListUnsubscribe: { Errors: '', HeaderPost: 'List-Unsubscribe=One-Click' },
    });
    expect(mail.headers).not.toHaveProperty('Bcc');
    await press(mail.ListUnsubscribe.Links[0]);
    expect((await person.get(path)).status).toBe('confirming');
  });

  it('waits for a wrong password to be mended', async () => {
    const { person, destination, path, mails } = await confirmed('own');
    await person.patch(path, { settings: { password: 'mistyped' } });
    const visit = await person.arrive();
    expect((await person.settled(visit, destination)).state).toBe('reconnect');
    await person.patch(path, { settings: MAILPIT_LOGIN });
    expect([(await person.settled(visit, destination)).state, (await mails()).length]).toEqual(['sent', 1]);
  });

  it.each([
    ['Authentication', 454],
    ['Sender', 421],
    ['Recipient', 451],
  ])('tries again after a passing fault at %s (%i)', async (step, code) => {
    const { person, destination, mails } = await confirmed('own');
    const mend = await fail(step, code);
    const visit = await person.arrive();
    await until('a failure', async () => (await person.deliveryOf(visit, destination)).attempts[0]?.endedAt);
    await mend();
    const { state, attempts } = await person.settled(visit, destination);
    expect([attempts[0].outcome, state, (await mails()).length]).toEqual(['not-sent', 'sent', 1]);
  });

  it('shows a recipient who is refused', async () => {
    const { person, destination, mails } = await confirmed('own');
    await fail('Recipient', 550);
    const { state, reason } = await person.settled(await person.arrive(), destination);
    expect([state, reason, await mails()]).toEqual(['failed', expect.stringContaining('550'), []]);
  });

  it('sends nothing to a server whose certificate it does not trust', async () => {
    // Unlike the services, this process was not told to trust it.
    const mail = { to: 'untrusted@example.org', subject: 'Reset', text: 'Open this.' };
    await expect(sendSystemMail(world.platform, mail)).rejects.toThrow(/certificate/);
    expect(await mailsTo(servers.operator, mail.to)).toEqual([]);
  });
});
