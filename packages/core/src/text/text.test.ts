import { expect, test } from 'vitest';
import { distinctTags, searchText } from './index.ts';

test.each([
  ['Tromsø', 'tromso'],
  ['ŁÓDŹ', 'lodz'],
  ['Gießen', 'giessen'],
  ['İzmir Kadıköy', 'izmir kadikoy'],
  ['Joe’s Café ', "joe's cafe"],
  ['Αθήνας', 'αθηνασ'],
])('%s is found as %s', (text, plain) => {
  expect(searchText(text)).toBe(plain);
});

test('tags are one whatever their accents, but not where a mark makes another word', () => {
  expect(distinctTags(['Café', 'CAFE', 'काम', 'कम', 'かぎ', 'かき'])).toEqual(['Café', 'काम', 'कम', 'かぎ', 'かき']);
});
