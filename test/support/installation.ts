import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Server, sojourn } from './command.ts';

/** One user's view of the API. `request` gives any reply; the other methods give the body of a 2xx, or throw. */
export function apiClient(url, token) {
  async function request(method, path, body) {
    const reply = await fetch(`${url}/api/v1/${path}`, {
      method,
      headers: { authorization: `Bearer ${token}`, ...(body !== undefined && { 'content-type': 'application/json' }) },
      body: JSON.stringify(body),
    });
    const text = await reply.text();
    const isJson = reply.headers.get('content-type')?.startsWith('application/json');
    return { status: reply.status, headers: reply.headers, body: isJson && text ? JSON.parse(text) : text };
  }
  const expectingSuccess = (method) => async (path, body) => {
    const reply = await request(method, path, body);
    if (reply.status >= 300) throw new Error(`${method} ${path} gave ${reply.status}: ${JSON.stringify(reply.body)}`);
    return reply.body;
  };
  const methods = ['get', 'post', 'put', 'patch', 'delete'].map((name) => [name, expectingSuccess(name.toUpperCase())]);
  return { request, ...Object.fromEntries(methods) };
}

function embedded() {
  const dataDir = mkdtempSync(join(tmpdir(), 'sojourn-test-'));
  return { env: { SOJOURN_DATA_DIR: dataDir }, dispose: () => rmSync(dataDir, { recursive: true, force: true }) };
}

/**
 * A fresh Sojourn, run from the built command: embedded unless a `backend` is given. Each entry of `processes` lists
 * one process's services, and the first process must include the API.
 */
export async function startInstallation({ backend, env: moreEnv = {}, processes = [[]] } = {}) {
  const storage = backend ? await backend.create() : embedded();
  const env = { ...storage.env, SOJOURN_ALLOW_PRIVATE_HOSTS: '127.0.0.1', ...moreEnv };
  const servers = [];

  async function serve(...services) {
    const server = new Server(['serve', ...services], { ...env });
    servers.push(server);
    return server.start();
  }

  async function addUsers(count, ...options) {
    const emails = Array.from({ length: count }, () => `user-${randomUUID().slice(0, 8)}@example.org`);
    const added = await sojourn(['user', 'add', ...emails, ...options, '--json'], env);
    if (added.code !== 0) throw new Error(added.stderr);
    return added.lines().map((user) => ({ ...user, ...apiClient(servers[0].url, user.token) }));
  }

  async function dispose() {
    await Promise.all(servers.map((server) => server.stop('SIGKILL')));
    await storage.dispose();
  }

  try {
    for (const services of processes) await serve(...services);
  } catch (error) {
    await dispose();
    throw error;
  }
  return {
    env,
    servers,
    url: servers[0]?.url,
    serve,
    addUsers,
    addUser: async (...options) => (await addUsers(1, ...options))[0],
    run: (...args) => sojourn(args, env),
    dispose,
  };
}
