import { expect, test } from 'vitest';
import { readConfig } from './config.ts';

const publicUrlOf = (address) => readConfig({ SOJOURN_PUBLIC_URL: address }).publicUrl;

test.each([
  'https://example.org/sojourn',
  'https://example.org/sojourn/',
  'https://example.org?a=b',
  'https://example.org/?',
  'https://example.org/#top',
  'https://user@example.org',
  'https://:secret@example.org',
])('the public address %s is refused, and not quoted', (address) => {
  expect(() => publicUrlOf(address)).toThrow(
    /^SOJOURN_PUBLIC_URL must have no path, query, fragment or password[^@]*$/,
  );
});

test.each([
  ['https://example.org/', 'https://example.org'],
  ['https://Example.org:443', 'https://example.org'],
  ['http://[::1]:3000//', 'http://[::1]:3000'],
])('the public address %s is %s', (address, origin) => {
  expect(publicUrlOf(address)).toBe(origin);
});
