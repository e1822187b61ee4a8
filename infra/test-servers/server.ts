import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const START_LIMIT_MS = 110_000;
const KEPT_OUTPUT_CHARACTERS = 20_000;

const running = new Set<ChildProcess>();
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
});

/** Tries `attempt` until it gives something other than undefined. */
export async function whenReady<Result>(
  what: string,
  attempt: () => Promise<Result | undefined>,
  limitMs = START_LIMIT_MS,
): Promise<Result> {
  let cause: unknown;
  for (const deadline = Date.now() + limitMs; Date.now() < deadline; await sleep(200)) {
    try {
      const result = await attempt();
      if (result !== undefined) return result;
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(`Gave up waiting for ${what}.`, { cause });
}

interface Recipe {
  port: number;
  url: string;
  /** The command line, given the server's own temporary folder. */
  words: (folder: string) => string[];
  /** What it prints once it accepts connections. */
  ready: RegExp;
}

/** A server on loopback, which keeps its port and its data until `dispose`. */
export class Server {
  readonly port: number;
  readonly url: string;
  readonly folder: string = mkdtempSync(join(tmpdir(), 'sojourn-server-'));
  readonly #recipe: Recipe;
  #child: ChildProcess | undefined;

  private constructor(recipe: Recipe) {
    this.port = recipe.port;
    this.url = recipe.url;
    this.#recipe = recipe;
  }

  static async launch(recipe: Recipe): Promise<Server> {
    const server = new Server(recipe);
    try {
      await server.start();
    } catch (error) {
      await server.dispose();
      throw error;
    }
    return server;
  }

  /** Undefined while it is down. */
  get pid(): number | undefined {
    return this.#child?.pid;
  }

  /** Starts it again after `stop` or `kill`. */
  async start(): Promise<void> {
    if (this.#child) return;
    const [command = '', ...args] = this.#recipe.words(this.folder);
    const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'] });
    this.#child = child;
    running.add(child);
    await new Promise<void>((resolve, reject) => {
      let output = '';
      const fail = (why: string): void => reject(new Error(`${command} ${why}:\n${output}`));
      const limit = setTimeout(fail, START_LIMIT_MS, 'did not start in time').unref();
      const read = (chunk: Buffer): void => {
        output += chunk;
        if (this.#recipe.ready.test(output)) resolve();
        output = output.slice(-KEPT_OUTPUT_CHARACTERS);
      };
      child.stdout.on('data', read);
      child.stderr.on('data', read);
      child.on('error', reject).on('close', () => {
        clearTimeout(limit);
        running.delete(child);
        this.#child = undefined;
        fail('ended');
      });
    });
  }

  stop(): Promise<void> {
    // nats-server 2.9 shuts down in good order on SIGINT, and so do the others.
    return this.#end('SIGINT');
  }

  kill(): Promise<void> {
    return this.#end('SIGKILL');
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  async dispose(): Promise<void> {
    await this.kill();
    rmSync(this.folder, { recursive: true, force: true });
  }

  async #end(signal: NodeJS.Signals): Promise<void> {
    const child = this.#child;
    if (child) await new Promise((resolve) => child.once('close', resolve).kill(signal));
  }
}

export interface Cluster {
  /** Names every node. */
  url: string;
  nodes: Server[];
  /** Waits until there is one. */
  leader(): Promise<Server>;
  dispose(): Promise<void>;
}

export async function disposeAll(nodes: Server[]): Promise<void> {
  await Promise.all(nodes.map((node) => node.dispose()));
}
