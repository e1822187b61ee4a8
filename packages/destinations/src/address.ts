import { beforePosting } from './failure.ts';
import type { Connection } from './port.ts';

/** The address to connect to for a host that a user named. */
export function permittedAddress({ guard }: Connection, host: string, port: number): Promise<string> {
  return beforePosting(guard.addressOf(host, port));
}
