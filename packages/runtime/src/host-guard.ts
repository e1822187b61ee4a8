import { lookup } from 'node:dns/promises';
import ipaddr from 'ipaddr.js';
import { InputError } from './errors.ts';

const SETTING = 'SOJOURN_ALLOW_PRIVATE_HOSTS';
// IANA hands out public IPv6 addresses only from here; the library calls unassigned space "unicast" too.
const PUBLIC_IPV6 = ipaddr.parseCIDR('2000::/3');

type Address = ipaddr.IPv4 | ipaddr.IPv6;
type Allowance = (host: string, address: Address, port: number) => boolean;

/** Nothing was sent: the connection was never opened. */
export class PrivateAddressError extends InputError {
  constructor(host: string, port: number) {
    const shown = host.includes(':') ? `[${host}]` : host;
    super(
      `${host} is a private address. The operator can allow it by adding ${host} to ${SETTING}, ` +
        `or ${shown}:${port} for that port alone.`,
    );
  }
}

function isPublic(address: Address): boolean {
  return address.range() === 'unicast' && (address.kind() === 'ipv4' || address.match(PUBLIC_IPV6));
}

function parseAllowance(entry: string): Allowance {
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    return (_, address) => address.kind() === range[0].kind() && address.match(range);
  }
  const parts = ipaddr.IPv6.isValid(entry) ? [entry, entry] : /^(?:\[(.+)\]|([\w.-]+))(?::(\d{1,5}))?$/.exec(entry);
  const name = (parts?.[1] ?? parts?.[2])?.toLowerCase();
  if (!name) {
    throw new InputError(`${SETTING} holds "${entry}", which is not a host, a host:port or a range like 10.0.0.0/8.`);
  }
  const onlyPort = parts?.[3] === undefined ? undefined : Number(parts[3]);
  const literal = ipaddr.isValid(name) ? ipaddr.process(name).toString() : undefined;
  return (host, address, port) => (onlyPort ?? port) === port && (host === name || address.toString() === literal);
}

/** Keeps connections to hosts that users name away from private networks, unless the operator lists them. */
export class HostGuard {
  readonly #allowances: Allowance[];

  constructor(allowedHosts: string) {
    this.#allowances = allowedHosts
      .split(/[\s,]+/)
      .filter(Boolean)
      .map(parseAllowance);
  }

  /** Whether `host`, which resolved to `address`, may be reached. */
  permits(host: string, address: string, port: number): boolean {
    const parsed = ipaddr.process(address);
    return isPublic(parsed) || this.#allowances.some((allows) => allows(host.toLowerCase(), parsed, port));
  }

  /** The addresses that may be used. Connect to one of them, not to the name: a second look-up could differ. */
  async resolve(host: string, port: number): Promise<{ address: string; family: number }[]> {
    const name = host.replace(/^\[|\]$/g, '');
    const permitted = (await lookup(name, { all: true })).filter(({ address }) => this.permits(name, address, port));
    if (permitted.length === 0) throw new PrivateAddressError(name, port);
    return permitted;
  }

  /**
   * Refuses a private host when the user saves it, so that they find out at once. A name that does not resolve yet is
   * let through, because every connection is checked again.
   */
  async check(target: URL | { host: string; port: number }, field: string): Promise<void> {
    const isUrl = target instanceof URL;
    const port = isUrl ? Number(target.port || (target.protocol === 'https:' ? 443 : 80)) : target.port;
    await this.resolve(isUrl ? target.hostname : target.host, port).catch((error) => {
      if (error instanceof PrivateAddressError) throw new InputError(error.message, { field });
    });
  }
}
