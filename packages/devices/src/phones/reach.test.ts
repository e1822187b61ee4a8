import { expect, test } from 'vitest';
import { judgeAddress } from './reach.ts';

test.each([
  ['http://localhost:3000', 'this-machine', 'cannot reach'],
  ['http://[::1]:3000', 'this-machine', 'cannot reach'],
  ['https://192.168.1.20', 'local-network', 'same network'],
  ['https://nas.local', 'local-network', 'same network'],
  ['http://nas:3000', 'local-network', 'unencrypted'],
  ['http://example.org', 'internet', 'unencrypted'],
])('%s is within reach of %s', (url, reach, words) => {
  expect(judgeAddress(url)).toEqual({ url, reach, warning: expect.stringContaining(words) });
});

test('a public https address needs no warning', () => {
  expect(judgeAddress('https://example.org/sojourn').warning).toBeNull();
});
