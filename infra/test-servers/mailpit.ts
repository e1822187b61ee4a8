import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePorts } from './ports.ts';
import { requireProgram } from './programs.ts';
import { Server, whenReady } from './server.ts';

export const MAILPIT_LOGIN = { username: 'sender@example.org', password: 'p@ss/word' };

const OFFLINE = ['--disable-version-check', '--smtp-disable-rdns'];
const SELF_SIGNED = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mailpit'.split(' ');

export interface Mailpit {
  /** Its `port` takes mail, and its `url` is the HTTP API's. */
  server: Server;
  /** The file of its self-signed certificate, for 127.0.0.1. */
  certificate: string;
}

/** A mail server that needs `MAILPIT_LOGIN`, and TLS: after STARTTLS, or from the start. */
export async function startMailpit(tls: 'starttls' | 'tls'): Promise<Mailpit> {
  const [[port = 0, apiPort], program] = [await freePorts(2), requireProgram('mailpit')];
  const certificateIn = (folder: string): string => join(folder, 'certificate.pem');
  const words = (folder: string): string[] => {
    const [certificate, key, logins] = [certificateIn(folder), join(folder, 'key.pem'), join(folder, 'logins')];
    const files = ['-out', certificate, '-keyout', key];
    execFileSync('openssl', [...SELF_SIGNED, '-addext', 'subjectAltName=IP:127.0.0.1', ...files], { stdio: 'pipe' });
    writeFileSync(logins, `${MAILPIT_LOGIN.username}:${MAILPIT_LOGIN.password}\n`);
    return [
      ...program,
      ...OFFLINE,
      ...['--smtp', `127.0.0.1:${port}`, '--listen', `127.0.0.1:${apiPort}`, '--database', join(folder, 'mail.db')],
      ...['--smtp-tls-cert', certificate, '--smtp-tls-key', key, `--smtp-require-${tls}`, '--smtp-auth-file', logins],
      ...['--smtp-strict-rfc-headers', '--enable-chaos'],
    ];
  };
  const server = await Server.launch({ port, url: `http://127.0.0.1:${apiPort}`, words, ready: /accessible via/ });
  await whenReady('Mailpit', () => fetch(`${server.url}/readyz`));
  return { server, certificate: certificateIn(server.folder) };
}
