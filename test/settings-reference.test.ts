import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const namesIn = (text) => [...new Set(text.match(/SOJOURN_[A-Z_]*[A-Z]\b/g))].sort();
// Each hosted service's three names are put together from its own.
const isPutTogether = (name) => /^SOJOURN_(GOOGLE|FOURSQUARE|FACEBOOK)_/.test(name);

test('the reference lists exactly the settings that the source reads', () => {
  const files = execFileSync('git', ['ls-files', 'packages/*/src/*.ts', 'services/*/src/*.ts'], { encoding: 'utf8' });
  const sources = files.split('\n').filter((path) => path && !path.endsWith('.test.ts'));
  const read = namesIn(sources.map((path) => readFileSync(path, 'utf8')).join('\n'));
  const listed = namesIn(readFileSync('docs/operating/settings.md', 'utf8'));
  expect(listed.filter((name) => !isPutTogether(name))).toEqual(read.filter((name) => !isPutTogether(name)));
});
