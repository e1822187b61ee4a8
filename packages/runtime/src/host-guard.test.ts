import { expect, it } from 'vitest';
import { checkHomeHost, HostGuard, PrivateAddressError } from './host-guard.ts';

// `permits` only classifies: nothing here looks up a name or opens a connection.
it.each([
  '127.0.0.1',
  '0.0.0.0',
  '10.1.2.3',
  '172.16.0.1',
  '192.168.1.1',
  '100.64.0.1',
  '169.254.1.1',
  '224.0.0.1',
  '::',
  '::1',
  'fe80::1',
  'fd00::1',
  '::ffff:10.0.0.1',
  '::a00:1',
  '64:ff9b::a00:1',
  '2002:a00:1::',
])('takes %s for private', (address) => {
  expect(new HostGuard('').permits(address, address, 80)).toBe(false);
});

it.each(['93.184.216.34', '2606:2800:220:1::1'])('takes %s for public', (address) => {
  expect(new HostGuard('').permits(address, address, 80)).toBe(true);
});

it.each([
  ['10.0.0.0/8', 'nas', '10.2.3.4', 80, true],
  ['10.0.0.0/8', 'nas', 'fd00::1', 80, false],
  ['NAS.local, other', 'nas.local', '192.168.1.2', 80, true],
  ['nas.local', 'printer.local', '192.168.1.2', 80, false],
  ['192.168.1.2:1883', 'nas', '192.168.1.2', 1883, true],
  ['192.168.1.2:1883', 'nas', '192.168.1.2', 22, false],
  ['[::1]:8080', 'localhost', '::1', 8080, true],
  ['::1', 'localhost', '::1', 22, true],
])('with %s allowed, %s at %s port %i is %s', (allowed, host, address, port, expected) => {
  expect(new HostGuard(allowed).permits(host, address, port)).toBe(expected);
});

it('names the setting where an entry makes no sense', () => {
  expect(() => new HostGuard('http://nas')).toThrow(/SOJOURN_ALLOW_PRIVATE_HOSTS holds "http:\/\/nas"/);
});

it.each([
  ['192.168.1.2', 8123, true],
  ['100.64.0.9', 8123, true],
  ['fd00::9', 8123, true],
  ['192.168.1.2', 22, false],
  ['169.254.169.254', 8123, false],
  ['::ffff:169.254.1.1', 8123, false],
  ['fe80::1', 8123, false],
  ['100.100.100.200', 8123, false],
  ['fd00:ec2::254', 8123, false],
  ['0.0.0.0', 8123, false],
])('with a home host allowed, its name at %s port %i is %s', (address, port, expected) => {
  expect(new HostGuard('').allowing(['nas:8123']).permits('nas', address, port)).toBe(expected);
});

it("keeps the operator's hosts in a widened guard, and leaves the first guard as it was", () => {
  const guard = new HostGuard('10.0.0.1');
  expect(guard.allowing(['nas:80']).permits('other', '10.0.0.1', 80)).toBe(true);
  expect(guard.permits('nas', '10.0.0.2', 80)).toBe(false);
});

it.each(['nas', 'nas:0', '10.0.0.0/8', 'a:1,b:2', '[::::]:80', '169.254.1.1:80', '[fe80::1]:80', '93.184.216.34:80'])(
  'refuses %s as a home host',
  (entry) => expect(() => checkHomeHost(entry, 'host')).toThrow(/^host: must/),
);

it('offers an administrator only what they can allow', () => {
  expect(new PrivateAddressError('fd00::9', 80).message).toMatch(/^\[fd00::9\]:80 is a private address\. An admin/);
  expect(new PrivateAddressError('nas', 80, ['169.254.1.1']).message).toMatch(/^nas:80 is a reserved address\. Only/);
});
