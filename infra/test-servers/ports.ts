import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';

/** Below the range from which systems pick ports themselves, where any connection could take one before its server. */
const [FIRST_PORT, LAST_PORT] = [20_000, 32_000];

/** The UDP port of the same number stays bound while this process runs, which keeps other test processes off it. */
async function claim(port: number): Promise<boolean> {
  const lock = createSocket('udp4').unref();
  const probe = createServer();
  try {
    await once(lock.bind(port, '127.0.0.1'), 'listening');
    await once(probe.listen(port, '127.0.0.1'), 'listening');
    await once(probe.close(), 'close');
    return true;
  } catch {
    lock.close();
    return false;
  }
}

/** A loopback port that stays free until the caller's server takes it, and again while that server restarts. */
export async function freePort(): Promise<number> {
  for (let tries = 0; tries < 1000; tries++) {
    const port = randomInt(FIRST_PORT, LAST_PORT);
    if (await claim(port)) return port;
  }
  throw new Error('No port is free.');
}

export function freePorts(count: number): Promise<number[]> {
  return Promise.all(Array.from({ length: count }, freePort));
}
