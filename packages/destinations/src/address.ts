import { beforePosting } from './failure.ts';
import type { Connection } from './port.ts';

/** The address to connect to for a host that a user named. IPv4 comes first, as more networks carry it. */
export async function permittedAddress({ guard }: Connection, host: string, port: number): Promise<string> {
  const addresses = await beforePosting(guard.resolve(host, port));
  return addresses.reduce((best, next) => (next.family < best.family ? next : best)).address;
}
