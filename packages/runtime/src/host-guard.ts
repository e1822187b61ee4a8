import { lookup } from 'node:dns/promises';
import ipaddr from 'ipaddr.js';
import { InputError } from './errors.ts';

const SETTING = 'SOJOURN_ALLOW_PRIVATE_HOSTS';
// IANA hands out public IPv6 addresses only from here; the library calls unassigned space "unicast" too.
const PUBLIC_IPV6 = ipaddr.parseCIDR('2000::/3');
const HOME_RANGES = ['private', 'uniqueLocal', 'carrierGradeNat', 'loopback'];
/** Clouds' metadata services that lie in those ranges: Alibaba, AWS, Google, Oracle, Scaleway and Akamai. */
const METADATA_RANGES = [
  '100.100.100.200/32',
  'fd00:ec2::/32',
  'fd20:ce::254/128',
  'fd00:c1::a9fe:a9fe/128',
  'fd00:42::42/128',
  'fd00:a9fe:a9fe::1/128',
].map((range) => ipaddr.parseCIDR(range));

type Address = ipaddr.IPv4 | ipaddr.IPv6;
type Allowance = (host: string, address: Address, port: number) => boolean;

function isIn(address: Address, range: [Address, number]): boolean {
  return address.kind() === range[0].kind() && address.match(range);
}

/** Where a server of one's own can be. That leaves out link-local, reserved and metadata addresses. */
function isOnHomeNetwork(address: Address): boolean {
  return HOME_RANGES.includes(address.range()) && !METADATA_RANGES.some((range) => isIn(address, range));
}

/** Nothing was sent: the connection was never opened. The dashboard reads the host from the message's first sentence. */
export class PrivateAddressError extends InputError {
  constructor(host: string, port: number, addresses = [host]) {
    const target = `${host.includes(':') ? `[${host}]` : host}:${port}`;
    super(
      addresses.some((address) => isOnHomeNetwork(ipaddr.process(address)))
        ? `${target} is a private address. An administrator can allow it for their own account, ` +
            `or the operator for everyone by adding it to ${SETTING}.`
        : `${target} is a reserved address. Only the operator can allow it, by adding it to ${SETTING}.`,
    );
  }
}

function isPublic(address: Address): boolean {
  return address.range() === 'unicast' && (address.kind() === 'ipv4' || address.match(PUBLIC_IPV6));
}

function parseAllowance(entry: string): Allowance {
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    return (_, address) => isIn(address, range);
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

/** Checks a `host:port` for `HostGuard.allowing`. It looks up no name, as each connection checks the address. */
export function checkHomeHost(entry: string, field: string): void {
  const [, ipv6, name, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d{1,5})$/.exec(entry) ?? [];
  const host = ipv6 && ipaddr.IPv6.isValid(ipv6) ? ipv6 : name;
  if (!host || Number(port) < 1 || Number(port) > 65_535) {
    throw new InputError(`${field}: must be a host with its port, such as nas.local:8123`, { field });
  }
  if (ipaddr.isValid(host) && !isOnHomeNetwork(ipaddr.process(host))) {
    throw new InputError(`${field}: must be on a home network, not a public or reserved address`, { field });
  }
}

/** Keeps connections to hosts that users name away from private networks, unless the operator lists them. */
export class HostGuard {
  readonly #allowances: Allowance[];
  readonly #widened = new Map<string, HostGuard>();

  constructor(allowedHosts: string) {
    this.#allowances = allowedHosts
      .split(/[\s,]+/)
      .filter(Boolean)
      .map(parseAllowance);
  }

  /**
   * A guard that also permits these hosts, wherever they resolve to a home network. The same hosts give the same guard,
   * so a client and its open connections can be kept for each guard, and are never shared with a stricter one.
   */
  allowing(homeHosts: string[]): HostGuard {
    if (homeHosts.length === 0) return this;
    const key = homeHosts.join();
    const known = this.#widened.get(key);
    if (known) return known;
    const [guard, added] = [new HostGuard(''), homeHosts.map(parseAllowance)];
    guard.#allowances.push(
      ...this.#allowances,
      (host, address, port) => isOnHomeNetwork(address) && added.some((allows) => allows(host, address, port)),
    );
    this.#widened.set(key, guard);
    return guard;
  }

  /** Whether `host`, which resolved to `address`, may be reached. */
  permits(host: string, address: string, port: number): boolean {
    const parsed = ipaddr.process(address);
    return isPublic(parsed) || this.#allowances.some((allows) => allows(host.toLowerCase(), parsed, port));
  }

  /** The addresses that may be used. Connect to one of them, not to the name: a second look-up could differ. */
  async resolve(host: string, port: number): Promise<{ address: string; family: number }[]> {
    const name = host.replace(/^\[|\]$/g, '');
    const found = await lookup(name, { all: true });
    const permitted = found.filter(({ address }) => this.permits(name, address, port));
    if (permitted.length > 0) return permitted;
    const refused = found.map(({ address }) => address);
    throw new PrivateAddressError(name.toLowerCase(), port, refused);
  }

  /** The one address to connect to. IPv4 comes first, as more networks carry it. */
  async addressOf(host: string, port: number): Promise<string> {
    const addresses = await this.resolve(host, port);
    return addresses.reduce((best, next) => (next.family < best.family ? next : best)).address;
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
