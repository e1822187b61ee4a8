import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { freePorts } from '../../infra/test-servers/ports.ts';
import { until } from '../support/wait.ts';

const RESTART_AFTER_MS = 500;
const KEPT_OUTPUT_CHARACTERS = 200_000;

/** One `sojourn serve` process that is started again whenever it ends, as a process manager would. */
class Member {
  isReady = false;
  output = '';
  /** The last words of each process that ended by itself once it was running. */
  crashes = [];
  #retired = false;

  constructor(command, services, env) {
    Object.assign(this, { command, services, env, url: `http://127.0.0.1:${env.PORT}` });
    this.#start();
  }

  #start() {
    if (this.#retired) return;
    const args = [this.command, 'serve', ...this.services];
    this.child = spawn(process.execPath, args, { env: this.env, stdio: ['ignore', 'ignore', 'pipe'] });
    const { child } = this;
    let hasRun = false;
    child.stderr.setEncoding('utf8').on('data', (text) => {
      this.output = (this.output + text).slice(-KEPT_OUTPUT_CHARACTERS);
      hasRun ||= text.includes('Sojourn is running');
      if (this.child === child && !child.wasKilled) this.isReady = hasRun;
    });
    child.on('close', (code, signal) => {
      this.isReady = false;
      if (hasRun && !child.wasKilled) this.crashes.push(`${this.output.slice(-1500)}(${signal ?? `exit ${code}`})`);
      setTimeout(() => this.#start(), child.wasKilled ? 0 : RESTART_AFTER_MS);
    });
  }

  /** False where there was no process to kill. */
  kill() {
    if (this.child.wasKilled) return false;
    this.isReady = false;
    this.child.wasKilled = true;
    return this.child.kill('SIGKILL');
  }

  async retire() {
    this.#retired = true;
    if (this.kill()) await once(this.child, 'close');
  }
}

/** Each entry of `layout` lists one process's services. */
export async function startFleet(command, layout, env, own) {
  const ports = await freePorts(layout.length);
  const members = layout.map((services, i) => new Member(command, services, { ...env, PORT: `${ports[i]}` }));
  const killAll = () => members.map((member) => member.child.kill('SIGKILL'));
  process.on('exit', killAll);
  const fleet = own({
    members,
    kills: 0,
    running: (service) => members.filter(({ services }) => services.includes(service)),
    kill(...victims) {
      fleet.kills += victims.filter((victim) => victim.kill()).length;
    },
    ready: () => until('every service to run', () => members.every(({ isReady }) => isReady), 180_000),
    async dispose() {
      await Promise.all(members.map((member) => member.retire()));
      process.off('exit', killAll);
    },
  });
  await fleet.ready();
  return fleet;
}
