import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePorts } from './ports.ts';
import { requireProgram } from './programs.ts';
import { Server, whenReady } from './server.ts';

export const NTFY_ADMIN = { username: 'admin', password: 'admin-password' };

/** A server that lets nobody in until its administrator does. It has no upstream. `settings` are those of server.yml. */
export async function startNtfy(settings: Record<string, unknown> = {}): Promise<Server> {
  const [[port = 0], [program = '']] = [await freePorts(1), requireProgram('ntfy')];
  const configIn = (folder: string): string => join(folder, 'server.yml');
  const words = (folder: string): string[] => {
    const access = { 'auth-file': join(folder, 'users.db'), 'auth-default-access': 'deny-all', 'enable-login': true };
    // JSON is YAML.
    writeFileSync(configIn(folder), JSON.stringify({ 'listen-http': `127.0.0.1:${port}`, ...access, ...settings }));
    return [program, 'serve', '--config', configIn(folder)];
  };
  const server = await Server.launch({ port, url: `http://127.0.0.1:${port}`, words, ready: /Listening on/ });
  execFileSync(program, ['user', '--config', configIn(server.folder), 'add', '--role=admin', NTFY_ADMIN.username], {
    env: { NTFY_PASSWORD: NTFY_ADMIN.password },
    stdio: 'pipe',
  });
  // It says that it is listening just before it is.
  await whenReady('ntfy', () => fetch(`${server.url}/v1/health`));
  return server;
}
