import { expect, test } from 'vitest';
import { webAddress } from './links.ts';

test('only a web address is followed', () => {
  for (const url of ['https://example.org/@user/1', 'HTTP://example.org']) expect(webAddress(url)).toBe(url);
  for (const url of ['javascript:alert(1)', ' javascript://https://', 'data:text/html,', '//example.org', '/api', null])
    expect(webAddress(url)).toBeUndefined();
});
