import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { freePort } from '../../infra/test-servers/ports.ts';
import { until } from './wait.ts';

// Tests run from the project's root, on the last build.
export const COMMAND = resolve('packages/cli/bin/sojourn.js');

function environment(env) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('SOJOURN_'));
  return { ...Object.fromEntries(inherited), ...env };
}

/** Runs `sojourn` to its end. `lines` parses standard output as a line of JSON each. */
export function sojourn(args, env = {}) {
  return new Promise((done) => {
    execFile(
      process.execPath,
      [COMMAND, ...args],
      { env: environment(env), maxBuffer: 2 ** 28 },
      (error, stdout, stderr) => {
        const lines = () =>
          stdout
            .split('\n')
            .filter(Boolean)
            .map((line) => JSON.parse(line));
        done({ code: error ? error.code : 0, stdout, stderr, lines });
      },
    );
  });
}

/** A long-running `sojourn` process, which keeps its port across restarts. */
export class Server {
  output = '';

  constructor(args, env) {
    this.args = args;
    this.env = env;
  }

  get isRunning() {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }

  async start() {
    this.port ??= Number(this.env.PORT ?? (await freePort()));
    this.url = `http://127.0.0.1:${this.port}`;
    const env = environment({ ...this.env, HOST: '127.0.0.1', PORT: String(this.port) });
    this.child = spawn(process.execPath, [COMMAND, ...this.args], { env, stdio: ['ignore', 'pipe', 'pipe'] });
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream.on('data', (text) => {
        this.output += text;
      });
    }
    const isReady = async () => {
      if (!this.isRunning) throw new Error(`sojourn ${this.args.join(' ')} ended:\n${this.output.slice(-4000)}`);
      return (await fetch(`${this.url}/readyz`).catch(() => null))?.ok;
    };
    await until('the server to be ready', isReady, 100_000);
    return this;
  }

  /** Gives the exit code. */
  async stop(signal = 'SIGTERM') {
    if (!this.isRunning) return this.child?.exitCode;
    this.child.kill(signal);
    return (await once(this.child, 'exit'))[0];
  }

  async crashAndRestart() {
    await this.stop('SIGKILL');
    return this.start();
  }
}
